-- Describe the documents whose first sentences are :starts, each with up to 16 sentences from all through it.
SELECT user_id, first_sentence_id, sentences, (
    SELECT string_agg((SELECT text FROM wordstill.sentence WHERE id = drawn), ' ')
    FROM generate_series(first_sentence_id, first_sentence_id + sentences - 1, sentences / 16 + 1) AS drawn
) AS text
FROM wordstill.document
WHERE id IN (SELECT document_id FROM wordstill.sentence WHERE id = ANY (:starts::bigint[])) ORDER BY id
