-- List the words of a corpus, each with its own spelling and those of its plurals.
SELECT text, array_prepend(text, plurals) AS spellings, frequency
FROM wordstill.word
WHERE corpus_id = :corpus AND is_lexical
ORDER BY text
