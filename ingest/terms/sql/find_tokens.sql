-- For each folded token in :pieces, find all tokens of the same word: its singular and plurals, in any case.
SELECT piece, word.text AS word, relative.id, relative.text, relative.folded,
       counted.occurrences, counted.openings, counted.is_name
FROM unnest(:pieces::text[]) AS piece,
LATERAL (
    SELECT word.text, word.plurals
    FROM wordstill.token
    JOIN wordstill.token_count ON token_count.corpus_id = :corpus AND token_id = token.id
    JOIN wordstill.word ON word.corpus_id = :corpus AND word.id = word_id
    WHERE token.corpus_id = :corpus AND folded = piece
    ORDER BY is_name LIMIT 1
) AS word,
LATERAL (
    SELECT * FROM wordstill.token WHERE corpus_id = :corpus AND folded = ANY (word.plurals || word.text) OFFSET 0
) AS relative,
LATERAL (
    SELECT * FROM wordstill.token_count WHERE corpus_id = :corpus AND token_id = relative.id OFFSET 0
) AS counted
