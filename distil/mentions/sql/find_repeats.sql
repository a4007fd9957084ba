-- List the sentences that have the text of an earlier one, as rows of bytes.
SELECT string_agg(int8send(id), '') AS ids
FROM (
    SELECT id, row_number() OVER (PARTITION BY hash ORDER BY id) AS copy FROM wordstill.sentence
    WHERE id > :first AND id <= (SELECT indexed_to FROM wordstill.corpus WHERE id = :corpus) AND NOT retired
) AS numbered
WHERE copy > 1 GROUP BY id >> 20
