-- The imported concepts of :space with their words, preferred ones first. A verdict may name one by a label that
-- the space :lacks.
SELECT concept_id, word, position FROM wordstill.imported_word WHERE space_id = :space
UNION ALL
SELECT imported.id, folded, 1
FROM wordstill.space, wordstill.imported_concept AS imported, wordstill.fold(label, language, rules) AS folded
WHERE space.id = :space AND imported.space = :name AND :lacks::text[] <> '{}' AND folded = ANY (:lacks::text[])
ORDER BY 3, 1, 2
