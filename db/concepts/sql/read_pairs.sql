-- The pairs that the concepts of :space are made from: those with a verdict, and the judged ones that are :sure or
-- give a parent or a contrast. Only a word's first ten neighbours count as related. No pair has a :barred word.
WITH decided AS (
    SELECT headword, neighbour_headword, row_number() OVER () AS place, verdict
    FROM wordstill.verdict WHERE space = :name AND neighbour_headword NOT IN ('', headword)
), held AS (
    SELECT held.* FROM (
        SELECT array_agg(headword ORDER BY place) AS words, array_agg(neighbour_headword ORDER BY place) AS neighbours,
               array_agg(verdict) AS verdicts FROM decided
    ) AS given, wordstill.apply_verdicts(words, neighbours, NULL, verdicts) AS held
), pairs (word, other, relation, confidence, is_decided) AS (
    SELECT DISTINCT headword, neighbour_headword, held.relation, 1, true FROM decided LEFT JOIN held USING (place)
    UNION ALL
    SELECT word, neighbour COLLATE "C", relation, confidence, false
    FROM wordstill.judged_entry JOIN wordstill.word_fact USING (space_id, word),
         unnest(neighbours, relations, confidences) WITH ORDINALITY AS judged (neighbour, relation, confidence, rank)
    WHERE space_id = :space AND CASE relation
              WHEN 'broader' THEN true WHEN 'contrast' THEN is_term
              WHEN 'related' THEN is_term AND rank <= 10 AND confidence >= :sure::real
              ELSE relation = ANY (:same::text[]) AND confidence >= :sure::real END
      AND EXISTS (SELECT FROM wordstill.word_fact WHERE space_id = :space AND word = neighbour COLLATE "C")
      AND (word, neighbour COLLATE "C") NOT IN (SELECT headword, neighbour_headword FROM decided)
)
SELECT CASE relation WHEN 'narrower' THEN other ELSE word END AS word,
       CASE relation WHEN 'narrower' THEN word ELSE other END AS other,
       replace(relation, 'narrower', 'broader') AS relation, confidence, is_decided
FROM pairs WHERE replace(word, '-', ' ') <> ALL (:barred::text[]) AND replace(other, '-', ' ') <> ALL (:barred::text[])
ORDER BY word, other
