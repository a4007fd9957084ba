-- Whether the space has every word of its corpus, however rare, so that its entries are not in cosine order.
ALTER TABLE wordstill.space ADD is_reordered boolean NOT NULL DEFAULT false;

-- Whether a phrase or an identifier is built round a word, as "table rows" and row_number are round "row".
-- In scripts without spaces, any longer word that holds it is.
CREATE FUNCTION wordstill.is_built_round(longer text, word text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT length($1) > length($2) AND CASE
        WHEN $2 COLLATE "C" ~ '^[\u0e00-\u0e7f\u3040-\u9fff]' THEN strpos($1 COLLATE "C", $2 COLLATE "C") > 0
        ELSE translate($1, ' -_/', '') COLLATE "C" <> $1 COLLATE "C" AND strpos(
            -- Each part loses any final s, so that a plural matches.
            replace(' ' || translate($1, '-_/', '   ') COLLATE "C" || ' ', 's ', ' '),
            replace(' ' || translate($2, '-_/', '   ') COLLATE "C" || ' ', 's ', ' ')) > 0
    END
$$;

-- In a reordered entry, a neighbour loses 0.04 of its cosine for each factor of e by which it is rarer than the
-- headword, which counts as having at most 200 uses. It loses 0.3 if it is built round the headword.
CREATE OR REPLACE VIEW wordstill.thesaurus AS
SELECT space.name AS space, word, rank::integer, neighbour, score
FROM wordstill.space
JOIN wordstill.thesaurus_build AS build ON build.space_id = space.id AND is_current
JOIN wordstill.thesaurus_entry AS entry ON build_id = build.id
CROSS JOIN LATERAL (
    SELECT rank, neighbour, score
    FROM unnest(neighbours, scores) WITH ORDINALITY AS listed (neighbour, score, rank)
    WHERE NOT is_reordered
    UNION ALL
    SELECT row_number() OVER (ORDER BY
               score - 0.3 * wordstill.is_built_round(neighbour, entry.word)::integer - 0.04 * ln(greatest(
                   (SELECT least(frequency, 200)::float8 FROM wordstill.space_word
                    WHERE space_id = space.id AND word = entry.word)
                   / (SELECT greatest(frequency, 1) FROM wordstill.space_word
                      WHERE space_id = space.id AND word = neighbour COLLATE "C"),
                   1)) DESC,
               place),
           neighbour, score
    FROM unnest(neighbours, scores) WITH ORDINALITY AS listed (neighbour, score, place)
    WHERE is_reordered
) AS ranked
WHERE published_at IS NOT NULL;
