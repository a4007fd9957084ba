-- Each word's entry, after the verdicts. Accepted neighbours come first, then the judged ones, then the
-- others. A rejected one is left out, unless the verdict gives it a relation.
-- In a reordered entry, a neighbour that is not judged loses 0.04 of its cosine for each factor of e by which
-- it is rarer than the headword, which counts as having at most 200 uses. It loses 0.3 if it is built round
-- the headword.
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
