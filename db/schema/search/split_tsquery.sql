-- Returns the operands of a parsed search: its words and phrases, with their `!` signs. A branch is what lies
-- between two ORs, and lists an operand once. `context` holds the lexemes that must occur with the operand.
CREATE OR REPLACE FUNCTION wordstill.split_tsquery(query tsquery)
RETURNS TABLE (branch bigint, place bigint, signs text, operand tsquery, context tsvector)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    WITH token AS (
        SELECT found[1] AS token, place, sum((found[1] = '(')::integer - (found[1] = ')')::integer) OVER (ORDER BY place) AS depth
        FROM regexp_matches($1::text, '''(?:[^'']|'''')+''|<[-0-9]+>|\S', 'g') WITH ORDINALITY AS listed (found, place)
    ), numbered AS (
        SELECT *, count(*) FILTER (WHERE depth = 0 AND token = '|') OVER so_far AS branch,
               count(*) FILTER (WHERE depth = 0 AND token IN ('|', '&')) OVER so_far AS clause
        FROM token WINDOW so_far AS (ORDER BY place)
    ), clause AS (
        SELECT branch, clause, repeat('!', count(*) FILTER (WHERE token = '!')::integer) AS signs,
               string_agg(token, ' ' ORDER BY place) FILTER (WHERE token <> '!')::tsquery AS operand,
               string_agg(token, ' ') FILTER (WHERE token LIKE '''%') AS lexemes
        FROM numbered WHERE depth > 0 OR token NOT IN ('|', '&') GROUP BY branch, clause
    )
    SELECT branch, min(clause), signs, operand,
           string_agg(lexemes, ' ') OVER (PARTITION BY branch, CASE WHEN signs <> '' THEN min(clause) END)::tsvector
    FROM clause GROUP BY branch, signs, operand, lexemes
$$;
