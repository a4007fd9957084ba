-- Mark as retired the sentences of documents that were replaced after :revision.
-- They are not deleted, because spaces may still cite them.
UPDATE wordstill.sentence SET retired = true
WHERE id = ANY (ARRAY(
    SELECT generate_series(first_sentence_id, first_sentence_id + sentences - 1)
    FROM wordstill.document WHERE corpus_id = :corpus AND retired_in > :revision
))
