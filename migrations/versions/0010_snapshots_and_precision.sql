-- The significant bits of the arithmetic that made a token vector: 7 for int8, 8 for bf16, 11 for fp16 and
-- 24 for fp32. Earlier releases did not record it. Their vectors count as bf16, the least that `auto` chose.
ALTER TABLE wordstill.token_vector ADD precision_bits smallint NOT NULL DEFAULT 8;

-- The lowest precision among the token vectors that the space was pooled from, if that is known.
ALTER TABLE wordstill.space ADD precision_bits smallint;

-- Sentence embeddings that were scaled to length 1 get an encoder of their own.
UPDATE wordstill.encoder SET encoding = 'sentence, normalised'
WHERE encoding = 'sentence'
  AND (SELECT abs(l2_norm(embedding) - 1) < 0.01 FROM wordstill.token_vector WHERE encoder_id = encoder.id LIMIT 1);


-- The vector tables of replaced and removed spaces. Each is dropped once no transaction can read it.
CREATE TABLE wordstill.retired_vectors (
    space_id integer PRIMARY KEY,
    name text COLLATE "C",                       -- none if the space was never published
    retired_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- Make the parent table for vectors of a new width, and define the view word_vectors over all such tables.
--
-- Attaching and dropping a partition ignore snapshots, so the view itself shows only the tables of the spaces
-- that its snapshot sees. A READ COMMITTED transaction may go on using a plan that was made before the new
-- table was attached. So it keeps the table that was current when it began, for as long as that exists.
CREATE FUNCTION wordstill.add_width(dimensions integer) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('wordstill widths', 0));
    EXECUTE format(
        'CREATE TABLE IF NOT EXISTS wordstill.vectors_%1$s (space text COLLATE "C" NOT NULL, '
        'word text COLLATE "C" NOT NULL, embedding halfvec(%1$s) NOT NULL, space_id integer NOT NULL) '
        'PARTITION BY RANGE (space, space_id)', dimensions);
    -- The filter stands outside the UNION ALL, or no index could supply the order of a search.
    EXECUTE format($view$
        CREATE OR REPLACE VIEW wordstill.word_vectors AS
        SELECT space, word, embedding FROM (%s) AS stored
        WHERE space_id = ANY (ARRAY(
            SELECT coalesce(earlier.space_id, id)
            FROM wordstill.space LEFT JOIN (
                SELECT name, min(space_id) AS space_id FROM wordstill.retired_vectors
                WHERE retired_at > now() AND current_setting('transaction_isolation') LIKE 'read %%'
                GROUP BY name
            ) AS earlier ON earlier.name = space.name AND published_at > now()
            WHERE published_at IS NOT NULL)) $view$,
        (SELECT string_agg(format('SELECT space, word, embedding::halfvec, space_id FROM wordstill.%I', relname),
                           ' UNION ALL ' ORDER BY relname)
         FROM pg_class
         WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'p' AND relname ~ '^vectors_\d+$'));
END $$;

-- Partitions were keyed by name alone. The space's id joins the key, so that old and new can lie side by side.
DO $$
DECLARE
    parents regclass[] := ARRAY(
        SELECT oid FROM pg_class
        WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'p' AND relname ~ '^vectors_\d+$');
    stored record;
    parent regclass;
BEGIN
    CREATE OR REPLACE VIEW wordstill.word_vectors AS
    SELECT NULL::text COLLATE "C" AS space, NULL::text COLLATE "C" AS word, NULL::halfvec AS embedding WHERE false;
    FOR stored IN SELECT inhparent::regclass, inhrelid::regclass FROM pg_inherits WHERE inhparent = ANY (parents) LOOP
        EXECUTE format('ALTER TABLE %s DETACH PARTITION %s', stored.inhparent, stored.inhrelid);
    END LOOP;
    FOREACH parent IN ARRAY parents LOOP
        EXECUTE format('DROP TABLE %s', parent);
    END LOOP;
    FOR stored IN
        SELECT id, name, dimensions, vectors
        FROM wordstill.space, to_regclass('wordstill.vectors_of_space_' || id) AS vectors
        WHERE published_at IS NOT NULL AND vectors IS NOT NULL
    LOOP
        IF to_regclass('wordstill.vectors_' || stored.dimensions) IS NULL THEN
            PERFORM wordstill.add_width(stored.dimensions);
        END IF;
        EXECUTE format('ALTER TABLE %s ADD space_id integer NOT NULL DEFAULT %s', stored.vectors, stored.id);
        EXECUTE format('ALTER TABLE wordstill.vectors_%1$s ATTACH PARTITION %2$s FOR VALUES FROM (%3$L, %4$s) TO (%3$L, %5$s)',
                       stored.dimensions, stored.vectors, stored.name, stored.id, stored.id + 1);
    END LOOP;
END $$;

-- The k nearest words: from the stored thesaurus if it is deep enough, and by a search if not.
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
        RETURN;
    END IF;
    -- Reading the space's own table locks nothing that other spaces share. A role may have only the view.
    vectors := 'vectors_of_space_' || chosen.id;
    IF NOT has_table_privilege('wordstill.' || vectors, 'SELECT') THEN vectors := 'word_vectors'; END IF;
    EXECUTE format('SELECT embedding FROM wordstill.%I WHERE space = $1 AND word = $2 COLLATE "C"', vectors)
    INTO target USING chosen.name, headword;
    RETURN QUERY SELECT * FROM wordstill.search(vectors, chosen.name, headword, target, k, chosen.ef_search);
END $$;
