-- Returns those expansions of a term that mean the same, each with its phrase query: the term and its forms,
-- variants, abbreviations, sure synonyms and accepted pairs. A hyphen in one may also be a space.
-- A name is left out if its query would match more than it means, because the configuration drops its first or
-- last word (T cell), a letter that labels it (hepatitis A virus) or a mark (C++).
CREATE OR REPLACE FUNCTION wordstill.other_names(space_id integer, term text, typed text, config regconfig)
RETURNS TABLE (rank bigint, name text, query tsquery) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT rank, name, query
    FROM (SELECT * FROM wordstill.expansions_of($1, $2) AS own LEFT JOIN wordstill.relation_properties() USING (relation)
          WHERE CASE WHEN is_accepted THEN (  -- An index cannot tell IT from "it".
                         SELECT ts_lexize(wordstill.stemmer(coalesce(language, 'en')), expansion) IS DISTINCT FROM '{}'
                         FROM wordstill.space WHERE id = $1)
                     WHEN rank = 1 OR is_same_term THEN true
                     WHEN means_the_same THEN (
                         SELECT confidences[array_position(neighbours, expansion)] >= min_confidence::real
                         FROM wordstill.judged_entry JOIN wordstill.space ON id = space_id WHERE space_id = $1 AND word = $2 COLLATE "C")
                     WHEN relation = 'family' AND weight = 1 THEN wordstill.find_word($1, expansion) = $2 COLLATE "C" END
          OFFSET 0) AS same,
         LATERAL (SELECT expansion UNION ALL
                  SELECT replace(expansion, '-', ' ') WHERE expansion LIKE '%-%' AND expansion <> $3) AS spelt (name),
         phraseto_tsquery($4, name) AS query
    WHERE numnode(query) > 0 AND (name ~ '^[[:alpha:]]+$' OR (
        SELECT bool_or(is_kept AND starts_with(name, token))
               AND bool_or(is_kept AND right(rtrim(name, '.)'), length(token)) = token)
               -- The letters e and y are conjunctions in several languages.
               AND bool_and(is_kept OR NOT (token ~ '[+#]' OR token ~ '^[a-df-xz]$' AND strpos(name, ' ' || token || ' ') > 0))
        FROM ts_parse((SELECT cfgparser FROM pg_catalog.pg_ts_config WHERE oid = $4), name),
             LATERAL (SELECT numnode(plainto_tsquery($4, token)) > 0 AS is_kept OFFSET 0) AS parsed))
$$;
