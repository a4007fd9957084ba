-- Whether a search for `word` should find `neighbour`. With an empty `neighbour`, the word is rejected in every
-- pair. Verdicts belong to a name, and so outlast the space that has it now. The last three columns follow that
-- space: its own words for the two terms, or the terms themselves if it lacks them, and an accepted pair's cosine.
CREATE TABLE wordstill.verdict (
    space text COLLATE "C" NOT NULL,
    word text COLLATE "C" NOT NULL,
    neighbour text COLLATE "C" NOT NULL,
    is_accepted boolean NOT NULL,
    relation text,                               -- none unless the user named one
    decided_at timestamptz NOT NULL,
    headword text COLLATE "C" NOT NULL,
    neighbour_headword text COLLATE "C" NOT NULL,
    score real,
    PRIMARY KEY (space, word, neighbour)
);
CREATE INDEX verdict_headword ON wordstill.verdict (space, headword, neighbour_headword);

CREATE VIEW wordstill.verdicts AS
SELECT space, word, nullif(neighbour, '') AS neighbour,
       CASE WHEN is_accepted THEN 'accept' ELSE 'reject' END AS verdict, relation, decided_at
FROM wordstill.verdict;

-- Since when a space of this name has had a pair as synonyms, variants or an abbreviation. `word` sorts before
-- `neighbour`. A pair `is_sure` if it reaches the export's default confidence, and is new again when it first does.
CREATE TABLE wordstill.proposal (
    space_id integer NOT NULL REFERENCES wordstill.space ON DELETE CASCADE,
    word text COLLATE "C" NOT NULL,
    neighbour text COLLATE "C" NOT NULL,
    is_sure boolean NOT NULL,
    since timestamptz NOT NULL,
    PRIMARY KEY (space_id, word, neighbour)
);
INSERT INTO wordstill.proposal
SELECT DISTINCT space_id, least(word, neighbour), greatest(word, neighbour), confidence >= 0.95::real, published_at
FROM wordstill.judged_entry JOIN wordstill.space ON space.id = space_id AND published_at IS NOT NULL,
     unnest(neighbours, relations, confidences) AS judged (neighbour, relation, confidence)
WHERE relation IN ('synonym', 'variant', 'abbreviation')
ON CONFLICT DO NOTHING;

-- Roles that could search go on searching.
DO $$
DECLARE
    reader text;
BEGIN
    FOR reader IN
        SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM pg_class, aclexplode(relacl) WHERE oid = 'wordstill.space_word'::regclass AND privilege_type = 'SELECT'
    LOOP
        EXECUTE 'GRANT SELECT ON wordstill.verdict, wordstill.verdicts, wordstill.proposal TO ' || reader;
    END LOOP;
END $$;

-- As in 0015, but accepted neighbours come first. A rejected one is left out, unless the verdict gives it a relation.
CREATE OR REPLACE VIEW wordstill.thesaurus AS
SELECT space.name AS space, entry.word, rank::integer, neighbour, score, relation, confidence
FROM wordstill.space
JOIN wordstill.thesaurus_build AS build ON build.space_id = space.id AND is_current
JOIN wordstill.thesaurus_entry AS entry ON entry.build_id = build.id
LEFT JOIN wordstill.judged_entry AS judged ON judged.space_id = space.id AND judged.word = entry.word
CROSS JOIN LATERAL (
    WITH ranked AS NOT MATERIALIZED (
        SELECT rank, neighbour, score, relation, confidence
        FROM unnest(judged.neighbours, judged.scores, relations, confidences)
             WITH ORDINALITY AS listed (neighbour, score, relation, confidence, rank)
        UNION ALL
        SELECT rank, neighbour, score, NULL, NULL
        FROM unnest(entry.neighbours, entry.scores) WITH ORDINALITY AS listed (neighbour, score, rank)
        WHERE NOT is_reordered AND judged.word IS NULL
        UNION ALL
        SELECT coalesce(cardinality(judged.neighbours), 0) + row_number() OVER (ORDER BY
                   CASE WHEN is_reordered THEN
                       score - 0.3 * wordstill.is_built_round(neighbour, entry.word)::integer - 0.04 * ln(greatest(
                           (SELECT least(frequency, 200)::float8 FROM wordstill.space_word
                            WHERE space_id = space.id AND word = entry.word)
                           / (SELECT greatest(frequency, 1) FROM wordstill.space_word
                              WHERE space_id = space.id AND word = neighbour COLLATE "C"),
                           1))
                   END DESC,
                   place),
               neighbour, score, NULL, NULL
        FROM unnest(entry.neighbours, entry.scores) WITH ORDINALITY AS listed (neighbour, score, place)
        WHERE (is_reordered OR judged.word IS NOT NULL) AND neighbour <> ALL (coalesce(judged.neighbours, '{}'))
    )
    SELECT * FROM ranked WHERE NOT EXISTS (SELECT FROM wordstill.verdict WHERE verdict.space = space.name)
    UNION ALL
    SELECT row_number() OVER (ORDER BY is_accepted IS NOT TRUE, rank, neighbour COLLATE "C"),
           neighbour, coalesce(ranked.score, own.score),
           coalesce(own.relation, CASE
               WHEN is_accepted AND coalesce(ranked.relation, '') NOT IN ('variant', 'abbreviation') THEN 'synonym'
               ELSE ranked.relation END),
           CASE WHEN is_accepted IS NULL THEN confidence ELSE 1 END
    FROM ranked FULL JOIN (
        SELECT DISTINCT ON (1) neighbour_headword COLLATE "default" AS neighbour, is_accepted, relation, score
        FROM wordstill.verdict
        WHERE verdict.space = space.name AND headword = entry.word AND neighbour_headword NOT IN ('', headword)
        ORDER BY 1, decided_at DESC
    ) AS own USING (neighbour)
    WHERE EXISTS (SELECT FROM wordstill.verdict WHERE verdict.space = space.name)
      AND (is_accepted IS NOT FALSE OR own.relation IS NOT NULL AND rank IS NOT NULL)
      AND NOT EXISTS (
          SELECT FROM wordstill.verdict AS lone
          WHERE lone.space = space.name AND lone.headword = coalesce(ranked.neighbour, own.neighbour) COLLATE "C"
            AND lone.neighbour_headword = '' OFFSET 0)
) AS obeying
WHERE published_at IS NOT NULL;

-- A word's expansions after the verdicts, with the word itself at rank 1. An accepted one has the weight 1. A word
-- that is rejected everywhere keeps only its own forms.
CREATE FUNCTION wordstill.expansions_of(space_id integer, word text)
RETURNS TABLE (rank bigint, expansion text, weight real, relation text)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    space_name CONSTANT text COLLATE "C" := (
        SELECT name FROM wordstill.space
        WHERE id = $1 AND EXISTS (SELECT FROM wordstill.verdict WHERE verdict.space = name));
    entry wordstill.expansion_entry;
BEGIN
    SELECT * INTO entry FROM wordstill.expansion_entry WHERE space_id = $1 AND word = $2 COLLATE "C";
    IF space_name IS NULL THEN
        RETURN QUERY SELECT rank, expansion, weight, relation
        FROM unnest(entry.expansions, entry.weights, entry.relations)
             WITH ORDINALITY AS listed (expansion, weight, relation, rank);
        RETURN;
    END IF;
    RETURN QUERY
    WITH own AS (
        SELECT DISTINCT ON (1) neighbour_headword COLLATE "default" AS expansion, is_accepted, relation
        FROM wordstill.verdict
        WHERE space = space_name AND headword = $2 COLLATE "C" AND neighbour_headword <> headword
        ORDER BY 1, decided_at DESC
    ), merged AS (
        SELECT rank, expansion, CASE WHEN is_accepted THEN 1 ELSE weight END AS weight,
               coalesce(own.relation, CASE
                   WHEN is_accepted AND coalesce(listed.relation, '') NOT IN ('variant', 'abbreviation') THEN 'synonym'
                   ELSE listed.relation END) AS relation
        FROM unnest(coalesce(entry.expansions, ARRAY[$2] COLLATE "default"), coalesce(entry.weights, '{1}'), entry.relations)
             WITH ORDINALITY AS listed (expansion, weight, relation, rank)
        FULL JOIN own USING (expansion)
        WHERE is_accepted IS NOT FALSE AND (rank = 1 OR listed.relation = 'family' AND weight = 1 OR NOT EXISTS (
            SELECT FROM unnest(ARRAY[$2 COLLATE "C", expansion]) AS either, LATERAL (
                SELECT FROM wordstill.verdict
                WHERE space = space_name AND headword = either COLLATE "C" AND neighbour_headword = '' LIMIT 1) AS lone))
    )
    SELECT row_number() OVER (ORDER BY weight DESC, rank, expansion COLLATE "C"), expansion, weight, relation
    FROM merged WHERE entry.word IS NOT NULL OR (SELECT count(*) FROM merged) > 1;
END $$;

-- As in 0016, but a word that only a verdict names is a term too.
CREATE OR REPLACE FUNCTION wordstill.find_terms(space_id integer, tokens text[])
RETURNS TABLE (term text, first_token integer, last_token integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    spelling text COLLATE "C";
    next_spelling text COLLATE "C";
    headword text;
    is_unspaced boolean;
    covered integer := 0;
    corpus CONSTANT integer := (SELECT corpus_id FROM wordstill.space WHERE id = $1);
    space_name CONSTANT text COLLATE "C" := (
        SELECT name FROM wordstill.space
        WHERE id = $1 AND EXISTS (SELECT FROM wordstill.verdict WHERE verdict.space = name));
BEGIN
    FOR place IN 1..cardinality(tokens) LOOP
        spelling := ltrim(tokens[place]);
        CONTINUE WHEN length(spelling) < 4;
        CONTINUE WHEN (SELECT true FROM wordstill.token WHERE folded = spelling AND corpus_id + 0 = corpus LIMIT 1);
        CONTINUE WHEN wordstill.find_word($1, spelling) IS NOT NULL;
        CONTINUE WHEN (SELECT true FROM wordstill.verdict WHERE space = space_name AND is_accepted
                       AND verdict.headword >= spelling AND verdict.headword < spelling || '!' LIMIT 1);
        tokens[place] := replace(tokens[place], spelling, coalesce(wordstill.word_by_stem($1, spelling), spelling));
    END LOOP;
    FOR start IN 1..cardinality(tokens) LOOP
        first_token := start;
        term := NULL;
        spelling := '';
        is_unspaced := ltrim(tokens[start]) COLLATE "C"
            ~ '^[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]';
        -- The spelling grows for as long as some word starts with it.
        FOR place IN start..cardinality(tokens) LOOP
            spelling := ltrim(spelling || tokens[place]);
            SELECT known, word INTO next_spelling, headword FROM (
                (SELECT word AS known, word, false AS is_alias FROM wordstill.space_word AS own
                 WHERE own.space_id = $1 AND word >= spelling ORDER BY word LIMIT 1)
                UNION ALL
                (SELECT alias, word, true FROM wordstill.space_alias AS other
                 WHERE other.space_id = $1 AND alias >= spelling ORDER BY alias LIMIT 1)
                UNION ALL
                (SELECT verdict.headword, verdict.headword, true FROM wordstill.verdict
                 WHERE space_name IS NOT NULL AND space = space_name AND verdict.headword >= spelling
                 ORDER BY 1 LIMIT 1)
            ) AS following ORDER BY known, is_alias LIMIT 1;
            EXIT WHEN NOT FOUND OR NOT starts_with(next_spelling, spelling);
            CONTINUE WHEN next_spelling <> spelling;
            term := headword;
            last_token := place;
            IF NOT is_unspaced THEN RETURN NEXT; END IF;
        END LOOP;
        IF is_unspaced AND term IS NOT NULL AND last_token > covered THEN
            covered := last_token;
            RETURN NEXT;
        END IF;
    END LOOP;
END $$;

-- These two are as in 0016, through expansions_of.
CREATE OR REPLACE FUNCTION wordstill.expansions(text text, space text DEFAULT NULL)
RETURNS TABLE (term text, expansion text, weight real, relation text)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 50 AS $$
DECLARE
    chosen CONSTANT integer := wordstill.find_judged_space(space);
BEGIN
    RETURN QUERY
    SELECT listed.term, own.expansion, own.weight, own.relation
    FROM (SELECT matched.term, min(matched.place) AS place
          FROM wordstill.find_terms(chosen, wordstill.split_text(chosen, $1))
               WITH ORDINALITY AS matched (term, first_token, last_token, place)
          GROUP BY matched.term) AS listed,
         wordstill.expansions_of(chosen, listed.term) AS own
    ORDER BY listed.place, own.rank;
END $$;

CREATE OR REPLACE FUNCTION wordstill.expand(
    text text, config regconfig DEFAULT get_current_ts_config(), space text DEFAULT NULL) RETURNS tsquery
LANGUAGE plpgsql STABLE PARALLEL SAFE SET client_min_messages = warning AS $$  -- Each stop word draws a notice.
DECLARE
    chosen CONSTANT integer := wordstill.find_judged_space(space);
    plain CONSTANT tsquery := plainto_tsquery(config, $1);
    tokens text[];
    expanded tsquery;
BEGIN
    IF plain IS NULL OR numnode(plain) = 0 OR length($1) > 2000 THEN RETURN plain; END IF;
    tokens := wordstill.split_text(chosen, $1);
    WITH alternative AS (
        SELECT place, 0::bigint AS rank, plainto_tsquery(config, token) AS query
        FROM unnest(tokens) WITH ORDINALITY AS listed (token, place)
        UNION ALL
        SELECT place, rank, phraseto_tsquery(config, expansion)
        FROM wordstill.find_terms(chosen, tokens),
             wordstill.expansions_of(chosen, term),
             generate_series(first_token, last_token) AS place
    ), distinct_alternative AS (
        SELECT place, min(rank) AS rank, query::text COLLATE "C" AS query
        FROM (SELECT * FROM alternative OFFSET 0) AS parsed WHERE numnode(query) > 0 GROUP BY 1, 3
    ), choice AS (
        SELECT place, '(' || string_agg(query, ' | ' ORDER BY rank, query) || ')' AS query
        FROM distinct_alternative GROUP BY place HAVING min(rank) = 0
    )
    SELECT string_agg(query, ' & ' ORDER BY place)::tsquery INTO expanded FROM choice;
    -- The configuration's parser may split the text otherwise, as it does a path. No plain match may be lost.
    RETURN CASE WHEN expanded IS NULL THEN plain
                WHEN strip(to_tsvector(config, $1)) @@ expanded THEN expanded
                ELSE plain || expanded END;
END $$;
