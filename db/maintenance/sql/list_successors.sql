-- Fill pg_temp.successor with the pairs of documents in pg_temp.fate that have different ids. A pair is a rename if the
-- successor is a file that took over the other's place, has all of its sentences, and is at most twice as long.
INSERT INTO pg_temp.successor (id, successor_id, is_rename)
SELECT old.id, new.id, CASE
    WHEN is_kept AND new.path_key IS NOT NULL AND new.sentences <= 2 * old.sentences THEN old.sentences = (
        SELECT count(*) FROM wordstill.sentence
        WHERE id BETWEEN old.first_sentence_id AND old.first_sentence_id + old.sentences - 1 AND hash IN (
            SELECT hash FROM wordstill.sentence
            WHERE id BETWEEN new.first_sentence_id AND new.first_sentence_id + new.sentences - 1))
    ELSE false END
FROM (SELECT id, successor_id, bool_or(is_kept) AS is_kept FROM pg_temp.fate GROUP BY id, successor_id) AS pair
JOIN wordstill.document AS old ON old.id = pair.id
JOIN wordstill.document AS new ON new.id = successor_id
WHERE old.key <> new.key
