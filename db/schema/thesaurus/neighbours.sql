-- Returns the k nearest words: from the stored thesaurus if it is deep enough, and by a search if not.
CREATE OR REPLACE FUNCTION wordstill.neighbours(word text, k integer DEFAULT 10, space text DEFAULT NULL)
RETURNS TABLE (rank integer, neighbour text, score real)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT AS $$
DECLARE
    chosen record;
    headword text;
    vectors text;
    target halfvec;
BEGIN
    SELECT s.id, s.name, s.words, s.dimensions, build.id AS build_id, build.depth,
           coalesce(CASE WHEN k <= 10 THEN s.ef_search_for_few END, s.ef_search) AS ef_search INTO chosen
    FROM wordstill.space AS s
    LEFT JOIN wordstill.thesaurus_build AS build ON build.space_id = s.id AND is_current
    WHERE s.id = (SELECT wordstill.find_space(neighbours.space));
    headword := wordstill.find_word(chosen.id, word);
    IF headword IS NULL OR k IS NULL OR k < 1 THEN RETURN; END IF;
    IF chosen.depth >= least(k, chosen.words - 1) OR chosen.dimensions IS NULL THEN
        RETURN QUERY SELECT place::integer, found_word, similarity
        FROM wordstill.thesaurus_entry AS entry,
             unnest(entry.neighbours[:k], entry.scores[:k]) WITH ORDINALITY AS listed (found_word, similarity, place)
        WHERE entry.build_id = chosen.build_id AND entry.word = headword COLLATE "C";
        RETURN;
    END IF;
    -- Reading the space's own table locks nothing that other spaces share. A role may have only the view.
    vectors := 'vectors_of_space_' || chosen.id;
    IF NOT has_table_privilege('wordstill.' || vectors, 'SELECT') THEN vectors := 'word_vectors'; END IF;
    EXECUTE format('SELECT embedding FROM wordstill.%I WHERE space = $1 AND word = $2 COLLATE "C"', vectors)
    INTO target USING chosen.name, headword;
    RETURN QUERY SELECT * FROM wordstill.search_vectors(vectors, chosen.name, headword, target, k, chosen.ef_search);
END $$;
