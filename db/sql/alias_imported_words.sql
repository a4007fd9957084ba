-- Make each word of :space findable in lower case, and then with spaces for its underscores.
-- Of the words that share an alias, the first has it. But `sea otter` prefers sea_otter to Sea_Otter.
INSERT INTO wordstill.space_alias (space_id, alias, word)
SELECT space_id, wordstill.fold(spelling), word
FROM wordstill.space_word, unnest(ARRAY[word, replace(word, '_', ' ')]) WITH ORDINALITY AS listed (spelling, turn)
WHERE space_id = :space AND CASE turn WHEN 1 THEN wordstill.fold(word) <> word ELSE word ~ '[^_]_[^_]' END
ORDER BY turn, wordstill.fold(word) <> word, position ON CONFLICT DO NOTHING
