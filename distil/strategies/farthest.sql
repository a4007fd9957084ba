-- farthest: the mentions of the pool farthest from its mean, which favour minor senses (Ferret 2022, section 2.2).
-- prepare: token_pool
SELECT term_id, sentence_id, similarity AS priority
FROM unnest(:terms) AS term_id, wordstill.pool_of(term_id, :token_pool)
