-- The token vectors of :space, with the word and topic that each is pooled into.
SELECT word, topic, share, rank, embedding, precision_bits
FROM wordstill.selection AS chosen,
LATERAL (
    SELECT embedding, precision_bits FROM wordstill.token_vector
    WHERE encoder_id = (SELECT encoder_id FROM wordstill.space WHERE id = :space) AND sentence_hash = chosen.sentence_hash
      AND span_start = chosen.span_start AND span_end = chosen.span_end
    LIMIT 1
) AS token
WHERE space_id = :space
