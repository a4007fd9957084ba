-- Returns the word that a folded token means. Where it spells both a plural and a name (windows, Windows), that is
-- the name if it was `typed` as the name is written, or if the name has most of its uses, and so is a content word.
CREATE OR REPLACE FUNCTION wordstill.word_meant(corpus integer, spelling text, typed text)
RETURNS SETOF wordstill.word LANGUAGE sql STABLE PARALLEL SAFE ROWS 1 AS $$
    SELECT word.* FROM wordstill.token,
         LATERAL (SELECT * FROM wordstill.token_count WHERE corpus_id = corpus AND token_id = token.id OFFSET 0) AS counted,
         LATERAL (SELECT * FROM wordstill.word WHERE corpus_id = corpus AND id = word_id OFFSET 0) AS word
    WHERE folded = spelling COLLATE "C" AND token.corpus_id + 0 = corpus
    ORDER BY is_name AND typed IS NOT NULL AND (token.text = typed OR is_content) DESC, is_name LIMIT 1
$$;
