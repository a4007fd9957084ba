-- Delete the token vectors of the sentences of pg_temp.marked, unless another sentence has the same text.
DELETE FROM wordstill.token_vector
WHERE sentence_hash IN (
    SELECT hash FROM wordstill.sentence
    WHERE hash IN (SELECT hash FROM pg_temp.marked)
    GROUP BY hash HAVING count(*) = (SELECT count(*) FROM pg_temp.marked WHERE marked.hash = sentence.hash)
)
