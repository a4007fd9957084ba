-- Pair each word with the neighbours in :relations that reach the confidence :floor, and perhaps its family.
SELECT word, neighbour, relation = 'family' AS is_family
FROM wordstill.judged_entry, unnest(neighbours, relations, confidences) AS judged (neighbour, relation, confidence)
WHERE space_id = :space AND (
    relation = ANY (:relations::text[]) AND confidence >= :floor::real
    OR relation = 'family' AND :with_family)
