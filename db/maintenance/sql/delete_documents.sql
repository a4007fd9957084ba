-- Delete :documents of :corpus, with all that the corpus has made of them but their sentences.
WITH gone AS (
    DELETE FROM wordstill.document WHERE id = ANY (:documents::bigint[]) RETURNING id, title
), weights AS (
    DELETE FROM wordstill.document_topic WHERE document_id IN (SELECT id FROM gone)
), passages AS (
    DELETE FROM wordstill.passage WHERE document_id IN (SELECT id FROM gone)
), counted AS (
    -- No record says which sentences these counts came from, so an update must count all again.
    UPDATE wordstill.space_word SET frequency_when_read = 0 WHERE space_id IN (
        SELECT id FROM wordstill.space
        WHERE corpus_id = :corpus AND recipe ->> 'method' IN ('counts', 'lsa')
    )
), terms AS (
    DELETE FROM wordstill.term WHERE corpus_id = :corpus
)
DELETE FROM wordstill.redirect WHERE corpus_id = :corpus AND target IN (SELECT title FROM gone)
