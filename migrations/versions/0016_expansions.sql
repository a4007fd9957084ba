-- What a search for a word should find, heaviest first, starting with the word itself. Judging writes it. A
-- function word has no row.
CREATE TABLE wordstill.expansion_entry (
    space_id integer NOT NULL REFERENCES wordstill.space ON DELETE CASCADE,
    word text COLLATE "C" NOT NULL,
    expansions text[] NOT NULL,
    weights real[] NOT NULL,
    relations text[] NOT NULL,
    PRIMARY KEY (space_id, word)
);

-- The id of the space with this name, or of the default one for NULL.
CREATE FUNCTION wordstill.find_space(space text) RETURNS integer
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    chosen integer := (
        SELECT s.id FROM wordstill.space AS s
        WHERE published_at IS NOT NULL
          AND s.name = coalesce(find_space.space COLLATE "C", (SELECT name FROM wordstill.default_space)));
BEGIN
    IF chosen IS NULL THEN
        RAISE undefined_object USING
            MESSAGE = coalesce('no space is named ' || quote_literal(space), 'the store has no space yet'),
            HINT = 'wordstill.spaces lists the spaces, and `distil run` builds one.';
    END IF;
    RETURN chosen;
END $$;

-- As find_space, but with a warning if the space has no expansions.
CREATE FUNCTION wordstill.find_judged_space(space text) RETURNS integer
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    chosen integer := wordstill.find_space(space);
BEGIN
    IF (SELECT judging IS NULL FROM wordstill.space WHERE id = chosen) THEN
        RAISE WARNING 'the space is not judged, so it has no expansions' USING HINT = 'Run `distil judge`.';
    END IF;
    RETURN chosen;
END $$;

-- The folded tokens of a text, each with any space before it. `wordstill.ingest.words.tokens` has the same rules,
-- but takes a URL for one token, and a word of a script without spaces, where this takes each letter.
CREATE FUNCTION wordstill.split_text(space_id integer, text text) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    invisible CONSTANT text :=
        '[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]';
    blank CONSTANT text := '[\x0b\x0c\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]';
    -- \w depends on the database's locale. So this is all but punctuation, symbols and scripts without spaces.
    letter CONSTANT text :=
        '[^\x01-/:-@\[-^`{-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf\xd7\xf7\u037e\u0387\u055a-\u055f\u0589\u05be\u05c0\u05c3'
        '\u05f3\u05f4\u060c\u061b\u061f\u066a-\u066d\u06d4\u0964\u0965\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff'
        '\u2000-\u200b\u200e-\u20cf\u2116\u2122\u2150-\u215f\u2190-\u2bff\u2e00-\u30ff\u31f0-\u9fff\uf900-\ufaff'
        '\ufe30-\ufe6f\uff00-\uffef\U0001f000-\U0003ffff]';
    joiner text := '[-\u2010.\xb7]|(?<=[0-9])[,:](?=[0-9])';
    ending text := '(?:(?<=[a-z])(?:\+\+|#)(?!\+|' || letter || '))?';
    start text := '(?:(?<![^ (\[\u201c\xab/])\.(?=[a-z]))?';
    own record;
BEGIN
    SELECT language, rules INTO own FROM wordstill.space WHERE id = space_id;
    IF own.language IN ('ca', 'co', 'fr', 'fur', 'it', 'lb', 'lij', 'lmo', 'mt', 'oc', 'rm', 'sc', 'scn', 'wa') THEN
        ending := '(?:''(?=' || letter || ')|' || ending || ')';
    ELSIF own.language IN ('az', 'crh', 'tr') THEN
        start := '(?:(?<=' || letter || ')''|' || start || ')';
    ELSE
        joiner := joiner || '|''(?!s(?!' || letter || '))';
        ending := ending || '|(?<=' || letter || ')''s(?!' || letter || ')';
    END IF;
    text := regexp_replace(regexp_replace(text COLLATE "C", invisible, '', 'g'), blank, ' ', 'g');
    RETURN ARRAY(
        SELECT matched[1]
        FROM regexp_matches(
            wordstill.fold(text, own.language, own.rules) COLLATE "C",
            ' ?(?:' || start || letter || '+(?:(?:' || joiner || ')' || letter || '+)*' || ending || '|[^ ])',
            'g') AS matched);
END $$;

-- PostgreSQL's Snowball stemmer for a language, or NULL if this server has none.
CREATE FUNCTION wordstill.stemmer(language text) RETURNS regdictionary LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT oid::regdictionary FROM pg_catalog.pg_ts_dict WHERE dictname = (((
        '{"ar":"arabic", "ca":"catalan", "da":"danish", "de":"german", "el":"greek", "en":"english",
         "es":"spanish", "et":"estonian", "eu":"basque", "fi":"finnish", "fr":"french", "ga":"irish",
         "hi":"hindi", "hu":"hungarian", "hy":"armenian", "id":"indonesian", "it":"italian",
         "lt":"lithuanian", "ne":"nepali", "nl":"dutch", "no":"norwegian", "pt":"portuguese",
         "ro":"romanian", "ru":"russian", "sr":"serbian", "sv":"swedish", "ta":"tamil", "tr":"turkish",
         "yi":"yiddish"}'
    )::jsonb ->> language) || '_stem')::name LIMIT 1
$$;

-- The word of a space that is most like a token and has its stem, or NULL.
CREATE FUNCTION wordstill.word_by_stem(space_id integer, token text) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    stemmer CONSTANT regdictionary := (
        SELECT wordstill.stemmer(coalesce(language, judging ->> 'language', 'en')) FROM wordstill.space WHERE id = $1);
    stem CONSTANT text COLLATE "C" := (ts_lexize(stemmer, token))[1];
BEGIN
    -- A stem's last letter may not be the word's: queri, query.
    RETURN (SELECT word FROM wordstill.space_word AS own
            WHERE length(stem) > 2 AND own.space_id = $1
              AND word >= left(stem, -1) AND word < left(stem, -1) || chr(1114111)
              AND (ts_lexize(stemmer, word))[1] = stem
            ORDER BY starts_with(token, left(word, -1)) DESC, length(word) DESC, word LIMIT 1);
END $$;

-- The headwords in the result of split_text, with the places of their first and last tokens. Those inside a
-- phrase are found too, but not those inside a word of a script without spaces. A form that the corpus never
-- uses is found by its stem.
CREATE FUNCTION wordstill.find_terms(space_id integer, tokens text[])
RETURNS TABLE (term text, first_token integer, last_token integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    spelling text COLLATE "C";
    next_spelling text COLLATE "C";
    headword text;
    is_unspaced boolean;
    covered integer := 0;
    corpus CONSTANT integer := (SELECT corpus_id FROM wordstill.space WHERE id = $1);
BEGIN
    FOR place IN 1..cardinality(tokens) LOOP
        spelling := ltrim(tokens[place]);
        CONTINUE WHEN length(spelling) < 4;
        CONTINUE WHEN (SELECT true FROM wordstill.token WHERE folded = spelling AND corpus_id + 0 = corpus LIMIT 1);
        CONTINUE WHEN wordstill.find_word($1, spelling) IS NOT NULL;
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

-- What a search for each term of a text should find. Terms come in the text's order, each once.
CREATE FUNCTION wordstill.expansions(text text, space text DEFAULT NULL)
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
         LATERAL (SELECT * FROM wordstill.expansion_entry
                  WHERE space_id = chosen AND word = listed.term COLLATE "C" LIMIT 1) AS entry,
         unnest(entry.expansions, entry.weights, entry.relations)
             WITH ORDINALITY AS own (expansion, weight, relation, rank)
    ORDER BY listed.place, own.rank;
END $$;

-- As plainto_tsquery, but each token may also be matched by an expansion of a term that it is part of.
CREATE FUNCTION wordstill.expand(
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
             unnest((SELECT entry.expansions FROM wordstill.expansion_entry AS entry
                     WHERE space_id = chosen AND word = term COLLATE "C")) WITH ORDINALITY AS listed (expansion, rank),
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

-- The mean of the vectors of a text's terms, with more weight for rarer ones. NULL if there is none.
CREATE FUNCTION wordstill.embed(text text, space text DEFAULT NULL) RETURNS halfvec
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    chosen CONSTANT integer := wordstill.find_space(space);
    width CONSTANT integer := (SELECT dimensions FROM wordstill.space WHERE id = chosen);
    space_name CONSTANT text COLLATE "C" := (SELECT name FROM wordstill.space WHERE id = chosen);
BEGIN
    IF width IS NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = space_name || ' is a fused thesaurus, and has no vectors',
            HINT = 'Use one of the spaces that it was made from.';
    END IF;
    RETURN (
        SELECT (sum(embedding::vector * array_fill(weight, ARRAY[width])::vector)
                * array_fill(1 / sum(weight), ARRAY[width])::vector)::halfvec
        FROM (SELECT term COLLATE "C", count(*) AS uses
              FROM wordstill.find_terms(chosen, wordstill.split_text(chosen, $1)) GROUP BY 1) AS counted,
             LATERAL (SELECT (1 + ln(uses::float8)) * greatest(frequency, 1)::float8 ^ -0.25 AS weight
                      FROM wordstill.space_word WHERE space_id = chosen AND word = term LIMIT 1) AS weighed,
             LATERAL (SELECT embedding FROM wordstill.word_vectors AS stored
                      WHERE stored.space = space_name AND word = term LIMIT 1) AS own
        HAVING count(*) > 0);
END $$;
