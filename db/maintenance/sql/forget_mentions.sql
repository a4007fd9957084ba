-- Delete the mentions in the sentences of pg_temp.marked, and mark their words for the next update.
WITH cited AS (
    DELETE FROM wordstill.selection WHERE sentence_id IN (SELECT id FROM pg_temp.marked) RETURNING space_id, word
)
UPDATE wordstill.space_word SET frequency_when_read = 0 WHERE (space_id, word) IN (TABLE cited)
