-- Returns a term's mentions in a run's pool of token vectors, each with its cosine to their mean (Ferret
-- 2022).
CREATE OR REPLACE FUNCTION wordstill.pool_of(term_id bigint, token_pool integer)
RETURNS TABLE (sentence_id bigint, embedding halfvec, similarity real)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 100 SET search_path FROM CURRENT SET enable_seqscan = off AS $$
    WITH member AS MATERIALIZED (
        SELECT sentence_id, rank, embedding FROM wordstill.tokens_of(token_pool)
        WHERE word = (SELECT text FROM wordstill.term WHERE id = term_id) COLLATE "C"
    )
    SELECT sentence_id, embedding,
           (1 - (embedding::vector <=> (SELECT avg(embedding::vector ORDER BY rank) FROM member)))::real
    FROM member
$$;
