-- Pair the abbreviations that judging stored in capitals, such as CAT, with their long forms: as stored, and as headwords.
SELECT short, long
FROM wordstill.expansion_entry, unnest(expansions[2:]) AS other,
     unnest(ARRAY[word, wordstill.find_word(:space, word)]) AS short,
     unnest(ARRAY[other, wordstill.find_word(:space, other)]) AS long
WHERE space_id = :space AND word <> wordstill.fold(word) AND short IS NOT NULL AND long IS NOT NULL
  AND (SELECT corpus_id IS NOT NULL FROM wordstill.space WHERE id = :space)  -- Imported words keep their case.
