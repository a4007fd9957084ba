-- Returns the k rows of a vector table nearest to `target` by cosine, less `word`. Zero vectors are never
-- neighbours. With an `ef_search` it tries the HNSW index first, and scans if that gives too few rows.
CREATE OR REPLACE FUNCTION wordstill.search_vectors(
    vectors text, space text, word text, target halfvec, k integer, ef_search integer
) RETURNS TABLE (rank integer, neighbour text, score real)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    search CONSTANT text := $search$
        SELECT array_agg(word ORDER BY distance, word), array_agg((1 - distance)::real ORDER BY distance, word)
        FROM (SELECT word, embedding <=> $3 AS distance FROM wordstill.%I
              WHERE space = $1 AND word <> $2 ORDER BY %s LIMIT $4) AS nearest
        WHERE distance <> 'NaN' $search$;
    -- A SET clause for these settings is refused to ordinary roles until pgvector has been loaded.
    effort text;
    iteration text;
    words text[];
    scores real[];
BEGIN
    IF target IS NULL OR l2_norm(target) = 0 THEN RETURN; END IF;
    IF ef_search IS NOT NULL AND k < 1000 THEN
        effort := current_setting('hnsw.ef_search');
        iteration := current_setting('hnsw.iterative_scan');
        -- A scan that may be resumed keeps all that it has passed over, which is slower.
        PERFORM set_config('hnsw.ef_search', greatest(ef_search, k + 1)::text, true),
                set_config('hnsw.iterative_scan', 'off', true);
        EXECUTE format(search, vectors, 'embedding <=> $3') INTO words, scores USING space, word, target, k;
        PERFORM set_config('hnsw.ef_search', effort, true), set_config('hnsw.iterative_scan', iteration, true);
    END IF;
    IF coalesce(cardinality(words), 0) < k THEN
        -- No index can supply this order.
        EXECUTE format(search, vectors, '(embedding <=> $3) + 0, word') INTO words, scores
        USING space, word, target, k;
    END IF;
    RETURN QUERY SELECT place::integer, found_word, similarity
    FROM unnest(words, scores) WITH ORDINALITY AS listed (found_word, similarity, place);
END $$;
