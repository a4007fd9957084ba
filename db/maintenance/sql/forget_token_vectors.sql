-- Delete the token vectors of the sentences of pg_temp.doomed, unless another sentence has the same text.
DELETE FROM wordstill.token_vector
WHERE sentence_hash IN (
    SELECT hash FROM wordstill.sentence
    WHERE hash IN (SELECT hash FROM pg_temp.doomed)
    GROUP BY hash HAVING count(*) = (SELECT count(*) FROM pg_temp.doomed WHERE doomed.hash = sentence.hash)
)
