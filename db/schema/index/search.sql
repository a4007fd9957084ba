-- Returns the `k` documents of a corpus that best answer a search, from among the ids `among` if those are given.
CREATE OR REPLACE FUNCTION wordstill.search(
    text text, k integer DEFAULT 10, corpus text DEFAULT NULL, among text[] DEFAULT NULL)
RETURNS TABLE (rank integer, document_id text, title text, score real, snippet text,
               matches integer[], words text[], word_score real, meaning_score real)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT SET client_min_messages = warning
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    index CONSTANT wordstill.search_index := wordstill.find_index(corpus);
    typed CONSTANT record := wordstill.split_query(left(text, 2000));
    is_filtered CONSTANT boolean := num_nonnulls(among, typed.phrases, typed.excluded) > 0;
    depth CONSTANT integer := greatest(wordstill.check_k(k), CASE WHEN is_filtered THEN 300 ELSE 40 END);
    -- The last word is finished if a space or a stop follows it, or if it is a letter that is tied on, as in AT&T.
    is_open CONSTANT boolean := typed.wanted !~ '[\s"”“»«」?!.]$|[-&/][A-Za-z]$';
    asked record;
    meaning halfvec;
    candidates bigint[];
BEGIN
    SELECT array_agg(id) FILTER (WHERE NOT is_pair) AS stem_ids, array_agg(weight) FILTER (WHERE NOT is_pair) AS weights,
           array_agg(id) FILTER (WHERE is_plain) AS plain, sum(own.words) AS word_count,
           wordstill.as_sparse(array_agg(id), array_agg(weight::real)) AS sparse
    INTO asked FROM wordstill.weigh_query(index, typed.wanted, is_open) AS own;
    IF asked.stem_ids IS NULL THEN RETURN; END IF;
    meaning := wordstill.query_vector(index.space_id, asked.stem_ids, asked.weights);
    candidates := wordstill.find_candidates(
        index.space_id, asked.stem_ids, asked.weights, asked.plain, asked.sparse, meaning, depth);
    IF is_filtered THEN
        candidates := wordstill.filter_candidates(index.space_id, candidates, typed.phrases, typed.excluded, among, k);
    END IF;
    RETURN QUERY SELECT * FROM wordstill.list_results(
        index, candidates, asked.stem_ids, asked.weights, asked.sparse, meaning, asked.word_count, k);
END $$;
