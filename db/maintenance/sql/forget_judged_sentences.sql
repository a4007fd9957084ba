-- Delete the entailment model's answers about the sentences of pg_temp.marked, and stop entries from citing them.
WITH asked AS (
    DELETE FROM wordstill.entailment WHERE sentence_hash IN (SELECT hash FROM pg_temp.marked)
)
UPDATE wordstill.judged_entry SET sentence_ids = ARRAY(
    SELECT CASE WHEN cited IN (SELECT id FROM pg_temp.marked) THEN NULL ELSE cited END
    FROM unnest(sentence_ids) WITH ORDINALITY AS listed (cited, place) ORDER BY place
)
WHERE (space_id, word) IN (
    SELECT space_id, word FROM wordstill.judged_entry, unnest(array_remove(array_remove(sentence_ids, NULL), 0)) AS cited
    WHERE cited IN (SELECT id FROM pg_temp.marked)
)
