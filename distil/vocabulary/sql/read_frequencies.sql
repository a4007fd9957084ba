-- List the words that have at least :floor uses, the :most frequent of them if that is given, and those among
-- :forms, most frequent first. With :only_content, list no stop word or identifier.
WITH listed AS NOT MATERIALIZED (
    SELECT text, frequency FROM wordstill.word WHERE corpus_id = :corpus AND (is_content OR NOT :only_content)
)
(SELECT * FROM listed WHERE frequency >= :floor ORDER BY frequency DESC, text LIMIT :most)
UNION SELECT listed.* FROM listed JOIN unnest(:forms::text[]) AS form ON text = form
ORDER BY frequency DESC, text
