-- Return the ids of the tokens of :corpus that are no :mark, and the folded spelling or, with :plurals, the word of each.
SELECT array_agg(token.id ORDER BY token.id) AS ids,
       array_agg(CASE WHEN :plurals THEN coalesce(word.text, folded) ELSE folded END ORDER BY token.id) AS keys
FROM wordstill.token
LEFT JOIN wordstill.token_count ON token_count.corpus_id = :corpus AND token_id = token.id
LEFT JOIN wordstill.word ON word.corpus_id = :corpus AND word.id = word_id
WHERE token.corpus_id = :corpus AND kind <> :mark
