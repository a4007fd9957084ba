-- List the terms in the verdicts' history, with their forms, for the spaces of :corpus and for spaces that have been removed.
-- A term is ordinary if its space has it, and no part of it is always capitalised, as a name is outside German.
SELECT DISTINCT verdict.space, term,
       ARRAY[term, own] || ARRAY(SELECT alias FROM wordstill.space_alias WHERE space_id = space.id AND word = own) AS forms,
       wordstill.find_word(space.id, term) IS NOT NULL AND (space.language = 'de' OR NOT EXISTS (
           SELECT FROM wordstill.token WHERE token.corpus_id = :corpus AND folded = ANY (string_to_array(own, ' '))
           GROUP BY folded HAVING bool_and(text <> folded))) AS is_ordinary
FROM (SELECT space, unnest(ARRAY[word, neighbour]) AS term FROM wordstill.verdict_change
      UNION SELECT space, word FROM wordstill.counterpart_verdict) AS verdict
LEFT JOIN wordstill.space ON space.name = verdict.space AND published_at IS NOT NULL,
coalesce(wordstill.verdict_headword(space.id, term), term) AS own
WHERE term <> '' AND (space.id IS NULL OR corpus_id = :corpus)
