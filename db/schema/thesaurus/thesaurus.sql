-- Each word's entry, after the verdicts. Accepted neighbours come first, then the judged ones, then the others.
-- In a reordered entry, a neighbour that is not judged loses its `rarity_penalty`, and 0.3 of its cosine if it is
-- built round the headword.
CREATE OR REPLACE VIEW wordstill.thesaurus AS
SELECT space.name AS space, entry.word, rank::integer, neighbour, score, relation, confidence
FROM wordstill.space
JOIN wordstill.thesaurus_build AS build ON build.space_id = space.id AND is_current
JOIN wordstill.thesaurus_entry AS entry ON entry.build_id = build.id
LEFT JOIN wordstill.judged_entry AS judged ON judged.space_id = space.id AND judged.word = entry.word
-- The verdicts that `verdicts_on` gives. Read here, they need no right but that to the view.
CROSS JOIN LATERAL (
    SELECT CASE WHEN (SELECT true FROM wordstill.verdict WHERE verdict.space = space.name ORDER BY word LIMIT 1) THEN (
        SELECT own || ARRAY(SELECT verdict FROM wordstill.verdict WHERE verdict.space || '' = space.name AND neighbour_headword = ''
                            AND wordstill.search_key(headword) = ANY (string_to_array(wordstill.search_key(
                                array_to_string(entry.neighbours || judged.neighbours || named COLLATE "C", E'\n')), E'\n')))
        FROM (SELECT array_agg(verdict) AS own, array_agg(neighbour_headword) AS named FROM wordstill.verdict
              WHERE verdict.space || '' = space.name AND wordstill.search_key(headword) = wordstill.search_key(entry.word)) AS on_word
    ) ELSE '{}' END AS verdicts OFFSET 0
) AS bearing
CROSS JOIN LATERAL (
    WITH ranked AS (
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
                       score - 0.3 * wordstill.is_built_round(neighbour, entry.word)::integer - wordstill.rarity_penalty(
                           (SELECT frequency FROM wordstill.space_word WHERE space_id = space.id AND word = entry.word),
                           (SELECT frequency FROM wordstill.space_word
                            WHERE space_id = space.id AND word = neighbour COLLATE "C"))
                   END DESC,
                   place),
               neighbour, score, NULL, NULL
        FROM unnest(entry.neighbours, entry.scores) WITH ORDINALITY AS listed (neighbour, score, place)
        WHERE (is_reordered OR judged.word IS NOT NULL) AND neighbour <> ALL (coalesce(judged.neighbours, '{}'))
    )
    SELECT * FROM ranked WHERE cardinality(verdicts) = 0
    UNION ALL
    SELECT rank, neighbour COLLATE "default", coalesce(listed.scores[place], score), relation,
           CASE WHEN is_accepted IS NULL THEN listed.confidences[place] ELSE 1 END
    FROM (SELECT array_agg(word) || entry.word AS words, array_agg(neighbour) AS neighbours, array_agg(score) AS scores,
                 array_agg(relation) AS relations, array_agg(confidence) AS confidences
          FROM (SELECT entry.word, * FROM ranked ORDER BY rank) AS in_order) AS listed,
         wordstill.apply_verdicts(words, listed.neighbours, listed.relations, verdicts)
    WHERE cardinality(verdicts) > 0
) AS obeying
WHERE published_at IS NOT NULL;
