-- List the tokens that are marks, or are among :listed, with their folded spellings.
SELECT id, folded
FROM wordstill.token
WHERE corpus_id = :corpus AND (kind = 'mark' OR folded IN (SELECT unnest(:listed::text[])))
