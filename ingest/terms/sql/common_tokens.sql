-- List the marks, and the tokens of words with at least :least uses or among :forms. Names that look like plurals
-- (States) come first, so that a dictionary by spelling ends up with the common word (state), as find_tokens.sql does.
SELECT token.id, token.text, folded, occurrences, word.text AS word
FROM wordstill.token
JOIN wordstill.token_count ON token_count.corpus_id = :corpus AND token_id = token.id
JOIN wordstill.word ON word.corpus_id = :corpus AND word.id = word_id
WHERE token.corpus_id = :corpus AND (frequency >= :least OR is_name OR kind = 'mark' OR word.text IN (SELECT unnest(:forms::text[])))
ORDER BY is_name DESC, token.id
