-- uniform: mentions spread evenly through the pool, ranked by cosine to its mean (Ferret 2022, section 2.2).
-- prepare: token_pool
SELECT term_id, sentence_id, place AS priority
FROM unnest(:terms) AS term_id,
LATERAL (
    SELECT sentence_id, row_number() OVER (ORDER BY similarity DESC, sentence_id) - 1 AS place,
           count(*) OVER () AS size
    FROM wordstill.pool_of(term_id, :token_pool)
) AS member
WHERE place IN (SELECT round(i * (size - 1.0) / greatest(:n - 1, 1)) FROM generate_series(0, :n::integer - 1) AS i)
