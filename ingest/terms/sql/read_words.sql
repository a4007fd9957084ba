-- Read the :most frequent words that have :fewest uses, with their tokens and their usual spelling.
-- A capital that opens a sentence says nothing about a word, so such uses have no vote on its spelling.
SELECT word.text, frequency, array_agg(token.id) AS token_ids,
       coalesce(sum(occurrences) FILTER (WHERE folded <> word.text), 0)::bigint AS plurals,
       coalesce((array_agg(token.text ORDER BY occurrences - openings DESC, token.text DESC)
                 FILTER (WHERE folded = word.text AND occurrences > openings))[1], word.text) AS spelling
FROM (
    SELECT id, text, frequency FROM wordstill.word
    WHERE corpus_id = :corpus AND is_lexical AND frequency >= :fewest
    ORDER BY frequency DESC, text LIMIT :most
) AS word
JOIN wordstill.token_count ON token_count.corpus_id = :corpus AND word_id = word.id
JOIN wordstill.token ON token.corpus_id = :corpus AND token.id = token_id
GROUP BY word.id, word.text, frequency
ORDER BY word.text
