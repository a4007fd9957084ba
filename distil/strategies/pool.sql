-- pool: random mentions, less the very short and long ones if enough others remain (Ferret 2022, section 3.1).
-- param: pool = 250
-- param: shortest = 10
-- param: longest = 90
-- param: enough = 10
SELECT term_id, sentence_id, draw AS priority
FROM unnest(:terms) AS term_id,
LATERAL (
    SELECT sentence_id, draw, fits, count(*) FILTER (WHERE fits) OVER () AS fitting
    FROM wordstill.sample_mentions(term_id, :seed, :pool) AS mention,
    LATERAL (SELECT kind = 'sentence' AND words BETWEEN :shortest AND :longest AS fits
             FROM wordstill.sentences WHERE sentence_id = mention.sentence_id LIMIT 1) AS length
) AS drawn
WHERE fits OR fitting < :enough
