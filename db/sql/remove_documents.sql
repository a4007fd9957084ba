-- Take :documents out of the search index of :space once they are uncounted, with the words that only they had.
-- The space's vectors are in :table. A stem that loses its headword gets another in the next `distil index`.
WITH gone AS (
    DELETE FROM wordstill.indexed_document WHERE space_id = :space AND document_id = ANY (:documents::bigint[])
    RETURNING document_id, stems
)
UPDATE wordstill.indexed_stem SET (best_documents, best_weights) = (
    SELECT coalesce(array_agg(document_id), '{}'), coalesce(array_agg(weight), '{}')
    FROM unnest(best_documents, best_weights) AS posting (document_id, weight)
    WHERE document_id NOT IN (SELECT document_id FROM gone))
WHERE id IN (SELECT unnest(stems) FROM gone);

WITH gone AS (
    DELETE FROM wordstill.indexed_word WHERE space_id = :space AND documents = 0 RETURNING stem_id, spelling
), aliases AS (
    DELETE FROM wordstill.space_alias
    WHERE space_id = :space AND (alias IN (SELECT spelling FROM gone) OR word IN (SELECT spelling FROM gone))
), words AS (
    DELETE FROM wordstill.space_word WHERE space_id = :space AND word IN (SELECT spelling FROM gone)
), thesaurus AS (  -- One that the user has built would still list the words.
    DELETE FROM wordstill.thesaurus_build WHERE space_id = :space AND EXISTS (TABLE gone)
), judged AS (
    DELETE FROM wordstill.judged_entry WHERE space_id = :space AND EXISTS (TABLE gone)
), expansions AS (
    DELETE FROM wordstill.expansion_entry WHERE space_id = :space AND EXISTS (TABLE gone)
), vectors AS (
    DELETE FROM :table WHERE word IN (SELECT spelling FROM gone)
)
UPDATE wordstill.indexed_stem SET headword = NULL WHERE (id, headword) IN (TABLE gone);

DELETE FROM wordstill.indexed_stem WHERE space_id = :space AND documents = 0;
UPDATE wordstill.space SET words = (SELECT count(*) FROM wordstill.space_word WHERE space_id = :space) WHERE id = :space
