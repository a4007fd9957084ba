-- Store the pairs of pg_temp.successor by their ids' hashes, which outlast pruning. A later part of a long file
-- (#2) is also tied to the first, since it may have left before the file was renamed.
INSERT INTO wordstill.succession (corpus_id, key, retired_in, successor_key, successor_added_in, is_rename)
SELECT :corpus, key, retired_in, successor_key, min(added_in), bool_or(is_rename)
FROM (
    SELECT old.key, old.retired_in, new.key AS successor_key, new.added_in, is_rename
    FROM pg_temp.successor
    JOIN wordstill.document AS old USING (id)
    JOIN wordstill.document AS new ON new.id = successor_id
    UNION ALL
    SELECT part.key, part.retired_in, whole.key, part.added_in, false
    FROM wordstill.document AS part
    JOIN wordstill.document AS whole ON whole.user_id = substring(part.user_id FROM '^(.*)#[0-9]+$') AND whole.title = part.title
    WHERE part.corpus_id = :corpus AND whole.corpus_id = :corpus AND part.retired_in IS NOT NULL AND part.title <> ''
) AS pair
GROUP BY key, retired_in, successor_key
ON CONFLICT DO NOTHING
