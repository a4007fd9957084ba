CREATE TABLE wordstill.encoder (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    model text NOT NULL,                         -- the name it was first used under
    revision text NOT NULL,                      -- a hub commit, or a hash of a folder's files
    encoding text NOT NULL,
    UNIQUE (revision, encoding)
);

-- Keyed by content, so that spaces, strategies and corpora share the work of encoding.
CREATE TABLE wordstill.token_vector (
    sentence_hash bigint NOT NULL,
    encoder_id integer NOT NULL,
    span_start smallint NOT NULL,
    span_end smallint NOT NULL,
    embedding halfvec NOT NULL,
    PRIMARY KEY (encoder_id, sentence_hash, span_start, span_end)
);
ALTER TABLE wordstill.token_vector ALTER embedding SET STORAGE MAIN;

CREATE TABLE wordstill.space (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL,
    corpus_id integer REFERENCES wordstill.corpus,       -- none if imported
    encoder_id integer REFERENCES wordstill.encoder,
    recipe jsonb NOT NULL,
    dimensions integer,                          -- none if it has only a thesaurus
    words integer NOT NULL DEFAULT 0,
    ef_search integer,                           -- none if searches are exact
    published_at timestamptz                     -- none while it is a draft
);
CREATE UNIQUE INDEX space_name ON wordstill.space (name) WHERE published_at IS NOT NULL;

CREATE TABLE wordstill.space_parent (
    space_id integer NOT NULL REFERENCES wordstill.space ON DELETE CASCADE,
    position integer NOT NULL,
    parent_id integer REFERENCES wordstill.space ON DELETE SET NULL,
    PRIMARY KEY (space_id, position)
);

CREATE TABLE wordstill.default_space (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    name text COLLATE "C" NOT NULL,
    pinned boolean NOT NULL DEFAULT false
);

CREATE TABLE wordstill.space_word (
    space_id integer NOT NULL REFERENCES wordstill.space ON DELETE CASCADE,
    word text COLLATE "C" NOT NULL,
    frequency bigint,
    PRIMARY KEY (space_id, word)
);

-- Other folded spellings that lead to a word, such as its plural.
CREATE TABLE wordstill.space_alias (
    space_id integer NOT NULL REFERENCES wordstill.space ON DELETE CASCADE,
    alias text COLLATE "C" NOT NULL,
    word text COLLATE "C" NOT NULL,
    PRIMARY KEY (space_id, alias)
);

CREATE TABLE wordstill.selection (
    sentence_id bigint NOT NULL,
    sentence_hash bigint NOT NULL,
    space_id integer NOT NULL REFERENCES wordstill.space ON DELETE CASCADE,
    rank integer NOT NULL,
    span_start smallint NOT NULL,
    span_end smallint NOT NULL,
    topic smallint,
    padding boolean NOT NULL,
    word text COLLATE "C" NOT NULL,
    strategy text NOT NULL,
    PRIMARY KEY (space_id, word, rank)
);

-- A space's thesaurus is rebuilt beside the current one, and swapped in when it is whole.
CREATE TABLE wordstill.thesaurus_build (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    space_id integer NOT NULL REFERENCES wordstill.space ON DELETE CASCADE,
    depth integer NOT NULL,
    is_current boolean NOT NULL DEFAULT false
);
CREATE UNIQUE INDEX thesaurus_current ON wordstill.thesaurus_build (space_id) WHERE is_current;

-- One row of arrays for each word: a tenth of the time and disk of one row for each neighbour.
CREATE TABLE wordstill.thesaurus_entry (
    build_id integer NOT NULL REFERENCES wordstill.thesaurus_build ON DELETE CASCADE,
    word text COLLATE "C" NOT NULL,
    neighbours text[] NOT NULL,
    scores real[] NOT NULL,
    PRIMARY KEY (build_id, word)
);


CREATE VIEW wordstill.spaces AS
SELECT space.name AS space, corpus.name AS corpus, space.words, dimensions, build.depth AS thesaurus_depth,
       space.name IN (SELECT name FROM wordstill.default_space) AS is_default,
       recipe, published_at, space.id AS space_id
FROM wordstill.space
LEFT JOIN wordstill.corpus ON corpus.id = corpus_id
LEFT JOIN wordstill.thesaurus_build AS build ON build.space_id = space.id AND is_current
WHERE published_at IS NOT NULL;

-- Redefined over the vector tables as each new width arrives: see `wordstill.db.vector_tables`.
CREATE VIEW wordstill.word_vectors AS
SELECT NULL::text COLLATE "C" AS space, NULL::text COLLATE "C" AS word, NULL::halfvec AS embedding WHERE false;

CREATE VIEW wordstill.thesaurus AS
SELECT space.name AS space, word, rank::integer, neighbour, score
FROM wordstill.space
JOIN wordstill.thesaurus_build AS build ON build.space_id = space.id AND is_current
JOIN wordstill.thesaurus_entry ON build_id = build.id
CROSS JOIN unnest(neighbours, scores) WITH ORDINALITY AS listed (neighbour, score, rank)
WHERE published_at IS NOT NULL;

CREATE VIEW wordstill.selections AS
SELECT space.name AS space, word, rank, sentence.text AS sentence, span_start, span_end,
       document.user_id AS document_id, document.title, strategy, padding, topic, sentence_id
FROM wordstill.space
JOIN wordstill.selection ON space_id = space.id
LEFT JOIN wordstill.sentence ON sentence.id = sentence_id
LEFT JOIN wordstill.document ON document.id = sentence.document_id
WHERE published_at IS NOT NULL;

CREATE VIEW wordstill.token_vectors AS
SELECT space.name AS space, word, rank, sentence.text AS sentence, span_start, span_end, topic, embedding
FROM wordstill.space
JOIN wordstill.selection ON space_id = space.id
JOIN wordstill.token_vector USING (encoder_id, sentence_hash, span_start, span_end)
LEFT JOIN wordstill.sentence ON sentence.id = sentence_id
WHERE published_at IS NOT NULL;


-- The space's own spelling of a word: as given, else folded, else by an alias. Null if it has none.
CREATE FUNCTION wordstill.find_word(space_id integer, word text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT coalesce(
        (SELECT word FROM wordstill.space_word WHERE space_id = $1 AND word = $2 COLLATE "C"),
        (SELECT word FROM wordstill.space_word WHERE space_id = $1 AND word = wordstill.fold($2) COLLATE "C"),
        (SELECT word FROM wordstill.space_alias WHERE space_id = $1 AND alias = wordstill.fold($2) COLLATE "C"))
$$;

-- The k rows of a vector table nearest to `target` by cosine, less `word`. Zero vectors are never
-- neighbours. With an `ef_search` it tries the HNSW index first, and scans if that gives too few rows.
CREATE FUNCTION wordstill.search(vectors text, space text, word text, target halfvec, k integer, ef_search integer)
RETURNS TABLE (rank integer, neighbour text, score real)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    search CONSTANT text := $search$
        SELECT array_agg(word ORDER BY distance, word), array_agg((1 - distance)::real ORDER BY distance, word)
        FROM (SELECT word, embedding <=> $3 AS distance FROM wordstill.%I
              WHERE space = $1 AND word <> $2 ORDER BY %s LIMIT $4) AS nearest
        WHERE distance <> 'NaN' $search$;
    -- A SET clause for this setting is refused to ordinary roles until pgvector has been loaded.
    previous text;
    words text[];
    scores real[];
BEGIN
    IF target IS NULL OR l2_norm(target) = 0 THEN RETURN; END IF;
    IF ef_search IS NOT NULL AND k < 1000 THEN
        previous := current_setting('hnsw.ef_search');
        PERFORM set_config('hnsw.ef_search', greatest(ef_search, k + 1)::text, true);
        EXECUTE format(search, vectors, 'embedding <=> $3') INTO words, scores USING space, word, target, k;
        PERFORM set_config('hnsw.ef_search', previous, true);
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
CREATE FUNCTION wordstill.neighbours(word text, k integer DEFAULT 10, space text DEFAULT NULL)
RETURNS TABLE (rank integer, neighbour text, score real)
LANGUAGE plpgsql STABLE ROWS 10 SET search_path FROM CURRENT AS $$
DECLARE
    chosen record;
    headword text;
BEGIN
    SELECT s.id, s.name, s.words, s.dimensions, s.ef_search, build.id AS build_id, build.depth INTO chosen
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
