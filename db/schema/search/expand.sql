-- Returns what `plainto_tsquery` does, but each token may also be matched by an expansion of a term that it
-- is part of.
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
