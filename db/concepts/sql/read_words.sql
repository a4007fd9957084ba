-- The words that may be in a concept of :space, most frequent first: its terms that are not :barred, those that
-- imported labels stand for, and the :named ones, which it may lack.
SELECT word, coalesce(label, word) AS label, space_word.word IS NOT NULL AS is_headword,
       is_term AND replace(word, '-', ' ') <> ALL (:barred::text[]) AS is_term, frequency, score, definition_id, example_id
FROM (SELECT word FROM wordstill.word_fact WHERE space_id = :space AND is_term
      UNION SELECT word FROM wordstill.imported_word WHERE space_id = :space
      UNION SELECT unnest(:named::text[])) AS wanted
LEFT JOIN (SELECT * FROM wordstill.space_word WHERE space_id = :space) AS space_word USING (word)
LEFT JOIN (SELECT * FROM wordstill.word_fact WHERE space_id = :space) AS fact USING (word)
ORDER BY frequency DESC NULLS LAST, position, word
