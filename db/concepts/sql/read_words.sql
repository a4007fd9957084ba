-- The words that may be in a concept of :space, in order of preference: its terms, the :named ones that are not
-- private, those of imported labels, and those :chosen by a verdict, which it may lack. None is rejected everywhere.
WITH imported AS (
    SELECT word, concept_id, position AS place FROM wordstill.imported_word WHERE space_id = :space
    UNION ALL  -- A verdict may name a concept that the corpus never uses.
    SELECT folded, imported.id, 99
    FROM wordstill.space, wordstill.imported_concept AS imported, wordstill.fold(label, language, rules) AS folded
    WHERE space.id = :space AND imported.space = :name AND folded = ANY (:chosen::text[]) AND :chosen::text[] <> '{}'
)
SELECT word, own.word AS headword, coalesce(label, word) AS label, chosen.word NOTNULL AS is_chosen,
       is_term OR chosen.word NOTNULL AS is_term, concept_id AS imported_id, frequency, score, definition_id, example_id
FROM (SELECT * FROM wordstill.word_fact WHERE space_id = :space AND (is_term OR word IN (SELECT unnest(:named::text[])))) AS fact
FULL JOIN (SELECT DISTINCT ON (word) * FROM imported ORDER BY word, place, concept_id) AS imported USING (word)
FULL JOIN (SELECT DISTINCT unnest(:chosen::text[]) AS word) AS chosen USING (word)
LEFT JOIN (SELECT * FROM wordstill.space_word WHERE space_id = :space) AS own USING (word)
WHERE concept_id NOTNULL OR replace(word, '-', ' ') NOT IN (
    SELECT replace(headword, '-', ' ') FROM wordstill.verdict WHERE space = :name AND neighbour_headword = '')
ORDER BY place, strpos(word, '_') > 0, frequency DESC NULLS LAST, position, word
