-- Count the runs of :length tokens, all of them :allowed, that have one of :anchors after :before tokens.
-- The cost is that of reading every sentence of the anchors, which are the phrase's rarest word.
SELECT ids, count(*) AS occurrences, count(*) FILTER (WHERE first = 1) AS openings
FROM unnest(:anchors::integer[]) AS token_id, wordstill.posted(:corpus, token_id, 0, 1 << 29),
LATERAL (SELECT tokens FROM wordstill.sentence WHERE id = sentence_id AND NOT retired OFFSET 0) AS sentence,
LATERAL (SELECT unnest(array_positions(tokens, token_id)) - :before AS first) AS place,
LATERAL (SELECT tokens[first:first + :length - 1] AS ids) AS run
WHERE cardinality(ids) = :length AND ids <@ :allowed::integer[]
GROUP BY ids
