-- Each word's vector is the mean of its token vectors, summed in single precision and in a fixed order.
INSERT INTO :vectors (space, word, embedding)
SELECT :name, word, avg(embedding::vector ORDER BY rank)::halfvec
FROM wordstill.selection AS chosen,
LATERAL (
    SELECT embedding FROM wordstill.token_vector
    WHERE (encoder_id, sentence_hash, span_start, span_end) = (:encoder, chosen.sentence_hash, chosen.span_start, chosen.span_end)
    LIMIT 1
) AS token
WHERE space_id = :space
GROUP BY word
