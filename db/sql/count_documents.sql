-- Add :sign to the counts of the search index of :space for each of :documents, and of their words and stems.
WITH counted AS MATERIALIZED (
    SELECT * FROM wordstill.indexed_document WHERE space_id = :space AND document_id = ANY (:documents::bigint[])
), of_words AS (
    UPDATE wordstill.indexed_word SET documents = documents + :sign * found
    FROM (SELECT id, count(*) AS found
          FROM (SELECT DISTINCT document_id, unnest(words) AS id FROM counted) AS used GROUP BY id) AS tally
    WHERE indexed_word.id = tally.id
), of_stems AS (
    UPDATE wordstill.indexed_stem SET documents = documents + :sign * found
    FROM (SELECT id, count(*) AS found
          FROM (SELECT DISTINCT document_id, unnest(stems) AS id FROM counted) AS used GROUP BY id) AS tally
    WHERE indexed_stem.id = tally.id
)
UPDATE wordstill.search_index SET documents = documents + :sign * found, changes_left = changes_left - found
FROM (SELECT count(*) AS found FROM counted) AS tally WHERE space_id = :space
