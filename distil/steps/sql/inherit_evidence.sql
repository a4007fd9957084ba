-- Give :space the mentions of its first parent that has sentences, so that its answers can be traced.
WITH source AS (
    SELECT input, space.id, encoder_id
    FROM (SELECT DISTINCT input, parent_id FROM pg_temp.aligned) AS parent
    JOIN wordstill.space ON space.id = parent_id
    WHERE EXISTS (SELECT FROM wordstill.selection WHERE space_id = parent_id AND sentence_id IS NOT NULL)
    ORDER BY input LIMIT 1
), marked AS (
    UPDATE wordstill.space SET encoder_id = source.encoder_id FROM source WHERE space.id = :space
)
INSERT INTO wordstill.selection
    (space_id, word, rank, sentence_id, sentence_hash, span_start, span_end, topic, share, padding, strategy, prompt)
SELECT :space, aligned.word, chosen.*
FROM source JOIN pg_temp.aligned USING (input),
LATERAL (
    SELECT rank, sentence_id, sentence_hash, span_start, span_end, topic, share, padding, strategy, prompt
    FROM wordstill.selection WHERE space_id = source.id AND word = spelling OFFSET 0
) AS chosen
