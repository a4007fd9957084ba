-- Returns a term's mentions in a run's pool of token vectors, each with its cosine to their mean (Ferret
-- 2022).
CREATE OR REPLACE FUNCTION wordstill.pool_of(term_id bigint, token_pool integer)
RETURNS TABLE (sentence_id bigint, embedding halfvec, similarity real)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 100 SET search_path FROM CURRENT SET enable_seqscan = off AS $$
    WITH member AS MATERIALIZED (
        SELECT sentence_id, rank, embedding
        FROM wordstill.selection AS chosen,
        LATERAL (SELECT embedding FROM wordstill.token_vector
                 WHERE encoder_id = (SELECT encoder_id FROM wordstill.space WHERE id = token_pool)
                   AND sentence_hash = chosen.sentence_hash
                   AND span_start = chosen.span_start AND span_end = chosen.span_end LIMIT 1) AS token
        WHERE space_id = token_pool AND word = (SELECT text FROM wordstill.term WHERE id = term_id)
    )
    SELECT sentence_id, embedding,
           (1 - (embedding::vector <=> (SELECT avg(embedding::vector ORDER BY rank) FROM member)))::real
    FROM member
$$;
