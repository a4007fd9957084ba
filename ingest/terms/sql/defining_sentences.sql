-- List the sentences after :done and up to :last that match :cue. A term, cell or heading of at most :longest characters
-- also gives a line of a glossary with the sentence after it, under that one's id: "WAL: Write-ahead log".
WITH cued AS (
    SELECT id, document_id, kind, text FROM wordstill.sentence
    WHERE id > :done AND id <= :last AND NOT retired AND text ~ :cue
)
SELECT id, text FROM cued
UNION ALL
SELECT next.id, cued.text || ': ' || next.text
FROM cued JOIN wordstill.sentence AS next ON (next.id, next.document_id) = (cued.id + 1, cued.document_id)
WHERE cued.kind IN ('term', 'cell', 'heading') AND length(cued.text) <= :longest
ORDER BY id, text
