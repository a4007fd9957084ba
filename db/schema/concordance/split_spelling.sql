-- Returns the ways in which a folded spelling can be cut into tokens of a corpus. It is cut at spaces and,
-- where what lies between them is no token, also beside a mark or a letter of a script without spaces.
-- A segmenter is not consistent, so there even a token may also be two longer parts.
CREATE OR REPLACE FUNCTION wordstill.split_spelling(corpus integer, spelling text) RETURNS SETOF text[]
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1 AS $$
    WITH RECURSIVE split (rest, pieces) AS (
        SELECT spelling COLLATE "C", '{}'::text[] COLLATE "C" WHERE length(spelling) BETWEEN 1 AND 500
        UNION ALL
        (SELECT ltrim(substr(rest, length(piece) + 1)), pieces || piece
         FROM split, split_part(rest, ' ', 1) AS chunk,
              LATERAL (SELECT EXISTS (SELECT FROM wordstill.token WHERE folded = chunk AND corpus_id + 0 = corpus OFFSET 0) OFFSET 0) AS whole (is_token),
              unnest(CASE WHEN is_token THEN ARRAY[chunk] END || CASE WHEN NOT is_token OR octet_length(chunk) >= 3 * length(chunk) THEN ARRAY(
                 SELECT left(chunk, cut) FROM generate_series(1 + is_token::integer, length(chunk) - 1 - is_token::integer) AS cut
                 WHERE EXISTS (SELECT FROM wordstill.token WHERE folded = left(chunk, cut) AND corpus_id + 0 = corpus OFFSET 0)
                   AND (substr(chunk, cut, 2) ~ '[''\u0e01-\u0edf\u1000-\u108f\u1780-\u17dd\u3005-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]'
                        OR EXISTS (SELECT FROM wordstill.token WHERE folded IN (substr(chunk, cut, 1), substr(chunk, cut + 1, 1))
                                   AND kind = 'mark' AND corpus_id + 0 = corpus OFFSET 0))) END) AS piece
         WHERE rest <> '' ORDER BY length(rest) - length(piece), 2 LIMIT 16)
    )
    SELECT pieces FROM split WHERE rest = ''
$$;
