-- The spans of :space that :encoder has yet to see. Those of one sentence share a place, and so one pass.
CREATE TEMP TABLE backlog AS
SELECT dense_rank() OVER (ORDER BY sentence_hash) AS place, min(sentence_id) AS sentence_id, span_start, span_end
FROM wordstill.selection AS chosen
WHERE space_id = :space AND NOT EXISTS (
    SELECT FROM wordstill.token_vector
    WHERE (encoder_id, sentence_hash, span_start, span_end) = (:encoder, chosen.sentence_hash, chosen.span_start, chosen.span_end)
    OFFSET 0
)
GROUP BY sentence_hash, span_start, span_end
