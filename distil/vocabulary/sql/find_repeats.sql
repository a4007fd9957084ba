-- List the sentences that have the text of an earlier one, and the first copies of those that are ever of a kind in
-- :headings, as rows of bytes.
SELECT coalesce(string_agg(int8send(id), ''), '') AS repeats,
       coalesce(string_agg(int8send(first_id), '') FILTER (WHERE kind::text = ANY (:headings::text[])), '') AS headings
FROM (
    SELECT id, kind, min(id) OVER (PARTITION BY hash) AS first_id FROM wordstill.sentence
    WHERE id > :first AND id <= (SELECT indexed_to FROM wordstill.corpus WHERE id = :corpus) AND NOT retired
) AS copies
WHERE id > first_id GROUP BY id >> 20
