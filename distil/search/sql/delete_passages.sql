-- Delete the passages of :corpus that another model than :encoder made, or whose documents are retired.
DELETE FROM wordstill.passage USING wordstill.document
WHERE document.id = document_id AND corpus_id = :corpus AND (encoder_id <> :encoder OR retired_in IS NOT NULL)
