-- Count a phrase's occurrences: the sequences of :length tokens, all in :allowed, that have one of :anchors
-- at offset :before. The anchors spell the phrase's rarest word, and every sentence that has one is read.
SELECT ids, count(*) AS occurrences, count(*) FILTER (WHERE first = 1) AS openings
FROM unnest(:anchors::integer[]) AS token_id, wordstill.posted(:corpus, token_id, 0, 1 << 29),
LATERAL (SELECT tokens FROM wordstill.sentence WHERE id = sentence_id AND NOT retired OFFSET 0) AS sentence,
LATERAL (SELECT unnest(array_positions(tokens, token_id)) - :before AS first) AS place,
LATERAL (SELECT tokens[first:first + :length - 1] AS ids) AS run
WHERE cardinality(ids) = :length AND ids <@ :allowed::integer[]
GROUP BY ids
