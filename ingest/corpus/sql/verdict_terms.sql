-- List the terms that verdicts name, with their forms, for the spaces of :corpus and for spaces that have been removed.
SELECT DISTINCT verdict.space, term,
       ARRAY[term, own] || ARRAY(SELECT alias FROM wordstill.space_alias WHERE space_id = space.id AND word = own) AS forms
FROM wordstill.verdict
LEFT JOIN wordstill.space ON space.name = verdict.space AND published_at IS NOT NULL,
LATERAL (VALUES (verdict.word, headword), (neighbour, neighbour_headword)) AS named (term, own)
WHERE term <> '' AND (space.id IS NULL OR corpus_id = :corpus)
