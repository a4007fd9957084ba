-- The spans of :space for which some of :encoders have no vector of at least :bits, with those encoders.
-- The spans of one sentence share a place, and so one pass.
CREATE TEMP TABLE backlog AS
SELECT dense_rank() OVER (ORDER BY sentence_hash) AS place, sentence_hash, min(sentence_id) AS sentence_id,
       min(prompt) AS prompt, span_start, span_end, array_agg(DISTINCT wanted) AS encoders
FROM wordstill.selection AS chosen, unnest(:encoders::integer[]) AS wanted
WHERE space_id = :space AND NOT EXISTS (
    SELECT FROM wordstill.token_vector
    WHERE encoder_id = wanted AND sentence_hash = chosen.sentence_hash
      AND span_start = chosen.span_start AND span_end = chosen.span_end AND precision_bits >= :bits
    OFFSET 0
)
GROUP BY sentence_hash, span_start, span_end
