-- The pairs that the concepts of :space are made from: those with a verdict, those that are :sure to mean the :same,
-- and each term's :likely parents and contrasts, and its related words if each is among the other's first five.
-- A rejected pair has no relation.
WITH decided AS (
    SELECT array_agg(headword) AS words, array_agg(neighbour_headword) AS others, array_agg(verdict) AS verdicts
    FROM wordstill.verdict WHERE space = :name AND neighbour_headword <> ''
)
SELECT CASE relation WHEN 'narrower' THEN other ELSE given.word END AS word,
       CASE relation WHEN 'narrower' THEN given.word ELSE other END AS other,
       replace(relation, 'narrower', 'broader') AS relation, 1::real AS confidence, true AS is_decided
FROM (SELECT listed.* FROM decided, unnest(words, others) WITH ORDINALITY AS listed (word, other, place)) AS given
LEFT JOIN (SELECT held.* FROM decided, wordstill.apply_verdicts(words, others, NULL, verdicts) AS held) AS held USING (place)
UNION ALL
SELECT word, neighbour COLLATE "C", relation, confidence, false
FROM wordstill.judged_entry AS entry JOIN wordstill.word_fact USING (space_id, word),
     unnest(neighbours, relations, confidences) WITH ORDINALITY AS judged (neighbour, relation, confidence, rank)
WHERE space_id = :space AND (relation = ANY (:same::text[]) AND confidence >= :sure::real OR is_term AND (
    relation IN ('broader', 'contrast') AND confidence >= :likely::real
    OR relation = 'related' AND rank <= 5 AND word < neighbour COLLATE "C" AND word = ANY (
        SELECT unnest(neighbours[1:5]) COLLATE "C" FROM wordstill.judged_entry WHERE space_id = :space AND word = neighbour COLLATE "C")))
ORDER BY 1, 2, 3
