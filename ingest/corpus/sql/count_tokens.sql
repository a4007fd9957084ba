-- List each token's counts and word, from the temporary tables of the indexer.
SELECT id AS token_id, occurrences, openings, in_headings, named, word_id, coalesce(id = ANY (name_ids), false) AS is_name
FROM (SELECT unnest(token_ids) AS id, word_id, name_ids FROM pg_temp.spelling) AS token
JOIN pg_temp.counted USING (id)
