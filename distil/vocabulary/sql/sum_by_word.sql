-- Add up the :uses of :tokens for each word.
SELECT word.text, sum(uses)::bigint AS uses
FROM unnest(:tokens::integer[], :uses::bigint[]) AS given (id, uses)
JOIN wordstill.token_count ON token_count.corpus_id = :corpus AND token_id = given.id
JOIN wordstill.word ON word.corpus_id = :corpus AND word.id = word_id
JOIN wordstill.token ON token.corpus_id = :corpus AND token.id = given.id
WHERE kind <> 'mark'
GROUP BY word.text
