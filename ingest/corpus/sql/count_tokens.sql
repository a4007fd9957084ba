-- Store each token's counts and word, from the temporary tables of the indexer.
INSERT INTO wordstill.token_count (corpus_id, token_id, occurrences, openings, word_id, is_name)
SELECT :corpus, id, occurrences, openings, word_id, coalesce(id = ANY (name_ids), false)
FROM (SELECT unnest(token_ids) AS id, word_id, name_ids FROM pg_temp.spelling) AS token
JOIN pg_temp.counted USING (id)
ORDER BY id
