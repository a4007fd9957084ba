-- Returns the `k` documents that are most like one: a search for its most telling stems, and for the mean of its
-- passages' vectors. A document that the corpus or its index lacks gives no rows.
CREATE OR REPLACE FUNCTION wordstill.similar_documents(document_id text, k integer DEFAULT 10, corpus text DEFAULT NULL)
RETURNS TABLE (rank integer, document_id text, title text, score real, snippet text,
               matches integer[], words text[], word_score real, meaning_score real)
LANGUAGE sql STABLE ROWS 10 SET search_path FROM CURRENT
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
    WITH own AS MATERIALIZED (
        SELECT index, document_id, stems, greatest(wordstill.check_k(k) + 1, 40) AS depth, (
                   SELECT l2_normalize(avg(embedding) - index.passage_centre)
                   FROM wordstill.passage JOIN wordstill.space USING (encoder_id)
                   WHERE space.id = index.space_id AND passage.document_id = indexed.document_id) AS meaning
        FROM wordstill.find_index(corpus) AS index,
             LATERAL (SELECT * FROM wordstill.indexed_document WHERE user_id = $1 OFFSET 0) AS indexed
        WHERE indexed.space_id = index.space_id
          AND EXISTS (SELECT FROM wordstill.current_version(indexed.document_id))
    ), telling AS (
        SELECT id, (1 + ln(uses)) * wordstill.idf(documents, (index).documents) AS weight
        FROM own, LATERAL (SELECT id, count(*) AS uses FROM unnest(stems) AS id GROUP BY id) AS used
        JOIN wordstill.indexed_stem USING (id)
        WHERE documents > 1 AND NOT is_stop_word ORDER BY weight DESC, id LIMIT 25
    )
    SELECT results.*
    FROM own, (SELECT array_agg(id) AS stem_ids, array_agg(weight) AS weights FROM telling) AS asked,
         wordstill.find_candidates((index).space_id, stem_ids, weights, NULL, NULL, meaning, depth) AS candidates,
         wordstill.list_results(index, array_remove(candidates, own.document_id), stem_ids, weights,
                                wordstill.as_sparse(stem_ids, weights::real[]), meaning, 25, k) AS results
$$;
