-- Count the runs of :length tokens, all of them :allowed, that have one of :anchors after :before tokens.
-- The cost is that of reading every sentence of the anchors, which are the phrase's rarest word.
SELECT ids, count(*) AS occurrences, count(*) FILTER (WHERE first = 1) AS openings
FROM wordstill.posting, unnest(entries) AS entry,
LATERAL (
    SELECT tokens FROM wordstill.sentence
    WHERE id = corpus_id * 10000000000 + entry % 10000000000 AND NOT retired OFFSET 0
) AS sentence,
LATERAL (SELECT unnest(array_positions(tokens, token_id)) - :before AS first) AS place,
LATERAL (SELECT tokens[first:first + :length - 1] AS ids) AS run
WHERE corpus_id = :corpus AND token_id = ANY (:anchors::integer[])
  AND cardinality(ids) = :length AND ids <@ :allowed::integer[]
GROUP BY ids
