-- Returns whether a phrase or an identifier is built round a word, as "table rows" and row_number are round
-- "row". In scripts without spaces, any longer word that holds it is.
CREATE OR REPLACE FUNCTION wordstill.is_built_round(longer text, word text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT length($1) > length($2) AND CASE
        WHEN $2 COLLATE "C" ~ '^[\u0e00-\u0e7f\u3040-\u9fff]' THEN strpos($1 COLLATE "C", $2 COLLATE "C") > 0
        ELSE translate($1, ' -_/', '') COLLATE "C" <> $1 COLLATE "C" AND strpos(
            -- Each part loses any final s, so that a plural matches.
            replace(' ' || translate($1, '-_/', '   ') COLLATE "C" || ' ', 's ', ' '),
            replace(' ' || translate($2, '-_/', '   ') COLLATE "C" || ' ', 's ', ' ')) > 0
    END
$$;
