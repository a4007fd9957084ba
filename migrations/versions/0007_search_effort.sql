-- For up to 10 neighbours, which need less effort than a thesaurus entry. If none, ef_search serves.
ALTER TABLE wordstill.space ADD ef_search_for_few integer;

-- The k rows of a vector table nearest to `target` by cosine, less `word`. Zero vectors are never
-- neighbours. With an `ef_search` it tries the HNSW index first, and scans if that gives too few rows.
CREATE OR REPLACE FUNCTION wordstill.search(vectors text, space text, word text, target halfvec, k integer, ef_search integer)
RETURNS TABLE (rank integer, neighbour text, score real)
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

-- The k nearest words: from the stored thesaurus if it is deep enough, and by a search if not.
CREATE OR REPLACE FUNCTION wordstill.neighbours(word text, k integer DEFAULT 10, space text DEFAULT NULL)
RETURNS TABLE (rank integer, neighbour text, score real)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT AS $$
DECLARE
    chosen record;
    headword text;
BEGIN
    SELECT s.id, s.name, s.words, s.dimensions, build.id AS build_id, build.depth,
           coalesce(CASE WHEN k <= 10 THEN s.ef_search_for_few END, s.ef_search) AS ef_search INTO chosen
    FROM wordstill.space AS s
    LEFT JOIN wordstill.thesaurus_build AS build ON build.space_id = s.id AND is_current
    WHERE published_at IS NOT NULL
      AND s.name = coalesce(neighbours.space COLLATE "C", (SELECT name FROM wordstill.default_space));
    IF NOT FOUND THEN
        RAISE undefined_object USING
            MESSAGE = coalesce('no space is named ' || quote_literal(space), 'the store has no space yet'),
            HINT = 'wordstill.spaces lists the spaces, and `distil run` builds one.';
    END IF;
    headword := wordstill.find_word(chosen.id, word);
    IF headword IS NULL OR k IS NULL OR k < 1 THEN RETURN; END IF;
    IF chosen.depth >= least(k, chosen.words - 1) OR chosen.dimensions IS NULL THEN
        RETURN QUERY SELECT place::integer, found_word, similarity
        FROM wordstill.thesaurus_entry AS entry,
             unnest(entry.neighbours[:k], entry.scores[:k]) WITH ORDINALITY AS listed (found_word, similarity, place)
        WHERE entry.build_id = chosen.build_id AND entry.word = headword COLLATE "C";
    ELSE
        RETURN QUERY SELECT * FROM wordstill.search(
            'word_vectors', chosen.name, headword,
            (SELECT v.embedding FROM wordstill.word_vectors AS v
             WHERE v.space = chosen.name AND v.word = headword COLLATE "C"),
            k, chosen.ef_search);
    END IF;
END $$;
