-- Returns PostgreSQL's own query for a text, in which each operand may also be matched by the other names of
-- the terms that it is part of. So `a & b` becomes `(a | ab) & (b | ab)`, and terms may overlap.
CREATE OR REPLACE FUNCTION wordstill.parse_search(text text, config regconfig, space text, is_websearch boolean)
RETURNS tsquery LANGUAGE plpgsql STABLE PARALLEL SAFE
SET client_min_messages = warning  -- Each stop word draws a notice.
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    chosen CONSTANT integer := wordstill.find_judged_space(space);
    plain CONSTANT tsquery :=
        CASE WHEN is_websearch THEN websearch_to_tsquery(config, $1) ELSE plainto_tsquery(config, $1) END;
BEGIN
    IF plain IS NULL OR length($1) > 2000 THEN RETURN plain; END IF;
    RETURN (
        WITH named AS MATERIALIZED (
            SELECT typed, plainto_tsquery(config, typed) AS words, phraseto_tsquery(config, typed)::text AS phrase,
                   name, query::text, min(rank) AS rank
            FROM (SELECT DISTINCT term, typed FROM wordstill.search_terms(chosen, $1)) AS terms,
                 wordstill.other_names(chosen, term, typed, config)
            GROUP BY typed, name, query
        ), clause AS (
            SELECT branch, place, signs || '(' || string_agg(choice, ' | ' ORDER BY rank, choice COLLATE "C") || ')' AS query
            FROM wordstill.split_tsquery(plain), LATERAL (
                -- A phrase is written out for each choice of names, since PostgreSQL can miss a phrase that has
                -- alternatives of different lengths inside it.
                WITH RECURSIVE reworded (choice, last_typed) AS (
                    SELECT ' ' || operand::text || ' ', ''
                    UNION
                    SELECT replace(choice, ' ' || phrase || ' ', ' ' || query || ' '), typed FROM reworded, named
                    WHERE typed > last_typed AND CASE WHEN numnode(operand) > 1 AND strpos(choice, ' ' || phrase || ' ') > 0
                        THEN operand @> words
                         AND wordstill.phrase_margins(config, typed) = wordstill.phrase_margins(config, name) END
                )
                SELECT choice, min(rank) AS rank FROM (
                    (SELECT btrim(choice), (last_typed <> '')::integer FROM reworded
                     LIMIT least(32, 1 + 500 / numnode(operand)))
                    UNION ALL
                    SELECT query, rank FROM named
                    WHERE words @> operand AND context @@ words AND strpos(query, operand::text) = 0
                      AND (strpos(operand::text, ' <') = 0 OR strpos(phrase, operand::text) > 0)
                ) AS listed (choice, rank)
                -- A minus spares the names that the search asks for: row -tuple.
                WHERE signs = '' OR rank = 0 OR NOT querytree(plain)::tsquery @> choice::tsquery
                GROUP BY choice) AS choices
            GROUP BY branch, place, signs
        ), branch AS (
            SELECT string_agg(query, ' & ' ORDER BY place) AS query, min(place) AS place FROM clause GROUP BY branch
            UNION ALL
            -- A stop word has no operand. Where it is typed in capitals, the text is parsed again with a marker for it.
            SELECT ts_rewrite(CASE WHEN is_websearch THEN websearch_to_tsquery(config, marked)
                                   ELSE plainto_tsquery(config, marked) END,
                              plainto_tsquery(config, 'xqz'), string_agg(query, ' | ' ORDER BY rank)::tsquery)::text, NULL
            FROM named, regexp_replace($1, '\m' || CASE WHEN typed ~ '^\w+$' THEN upper(typed) END || '\M', 'xqz', 'g') AS marked
            WHERE numnode(words) = 0 AND marked <> $1 GROUP BY marked
        )
        SELECT coalesce(string_agg(query, ' | ' ORDER BY place, query)::tsquery, plain)
        FROM (SELECT query, min(place) AS place FROM branch WHERE query <> '' GROUP BY query) AS merged
        WHERE EXISTS (SELECT FROM named));
END $$;
