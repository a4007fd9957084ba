-- List the words of a corpus that have at least :least uses, with their plurals.
SELECT text, coalesce(plurals, '{}') AS plurals, frequency
FROM wordstill.word
WHERE corpus_id = :corpus AND is_lexical AND frequency >= :least
ORDER BY text
