-- Take the sentences of pg_temp.marked out of the mention index, which could otherwise tell their words.
UPDATE wordstill.posting
SET entries = ARRAY(SELECT entry FROM unnest(entries) AS entry
                    WHERE (block << 24) + (entry & 16777215) NOT IN (SELECT id FROM pg_temp.marked) ORDER BY entry)
WHERE (corpus_id, key) IN (
    SELECT id / 10000000000, key
    FROM pg_temp.marked JOIN wordstill.sentence USING (id), unnest(tokens) AS token,
         unnest(ARRAY[token, -1 - token / 32]) AS key
) AND true = ANY (ARRAY(SELECT (block << 24) + (entry & 16777215) IN (SELECT id FROM pg_temp.marked)
                        FROM unnest(entries) AS entry))
