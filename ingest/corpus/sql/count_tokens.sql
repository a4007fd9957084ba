-- Store each token's counts and word, from the temporary tables of the indexer.
INSERT INTO wordstill.token_count (corpus_id, token_id, occurrences, openings, word_id)
SELECT corpus_id, id, occurrences, openings, word_id
FROM wordstill.token JOIN pg_temp.counted USING (id) JOIN pg_temp.spelling USING (folded)
WHERE corpus_id = :corpus
ORDER BY id
