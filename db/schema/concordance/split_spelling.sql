-- Returns the ways in which a folded spelling can be cut into tokens of a corpus. It is cut at spaces and,
-- where what lies between them is no token, also beside a mark or a letter of a script without spaces.
CREATE OR REPLACE FUNCTION wordstill.split_spelling(corpus integer, spelling text) RETURNS SETOF text[]
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1 AS $$
    WITH RECURSIVE split (rest, pieces) AS (
        SELECT spelling COLLATE "C", '{}'::text[] COLLATE "C" WHERE length(spelling) BETWEEN 1 AND 200
        UNION ALL
        (SELECT ltrim(substr(rest, cut + 1)), pieces || left(rest, cut)
         FROM split, split_part(rest, ' ', 1) AS chunk, generate_series(1, length(chunk)) AS cut
         WHERE CASE WHEN cut = length(chunk) OR substr(chunk, cut, 2) ~ '[^a-z0-9\u0080-\u0dff]' AND NOT EXISTS (
                        SELECT FROM wordstill.token WHERE folded = chunk AND corpus_id + 0 = corpus OFFSET 0)
               THEN EXISTS (SELECT FROM wordstill.token WHERE folded = left(rest, cut) AND corpus_id + 0 = corpus OFFSET 0)
               END
         ORDER BY length(rest) - cut, 2 LIMIT 16)
    )
    SELECT pieces FROM split WHERE rest = ''
$$;
