-- Read the :most frequent words of a corpus, or those of :only, with their tokens and their usual spelling.
-- A capital that opens a sentence says nothing about a word. `spelling` is NULL if it has no other use.
SELECT word.text, frequency, array_agg(token.id) AS token_ids,
       coalesce(sum(occurrences) FILTER (WHERE folded <> word.text), 0)::bigint AS plurals,
       (array_agg(token.text ORDER BY occurrences - openings DESC, token.text DESC)
        FILTER (WHERE folded = word.text AND occurrences > openings))[1] AS spelling
FROM (
    SELECT id, text, frequency FROM wordstill.word
    WHERE corpus_id = :corpus AND is_lexical AND (:only::text[] IS NULL OR text = ANY (:only::text[]))
    ORDER BY frequency DESC, text LIMIT :most
) AS word
JOIN wordstill.token_count ON token_count.corpus_id = :corpus AND word_id = word.id
JOIN wordstill.token ON token.corpus_id = :corpus AND token.id = token_id
GROUP BY word.id, word.text, frequency
