-- Returns the word of a space that is most like a token and has its stem, or NULL.
CREATE OR REPLACE FUNCTION wordstill.word_by_stem(space_id integer, token text) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    stemmer CONSTANT regdictionary := (
        SELECT wordstill.stemmer(coalesce(language, judging ->> 'language', 'en')) FROM wordstill.space WHERE id = $1);
    stem CONSTANT text COLLATE "C" := (ts_lexize(stemmer, token))[1];
BEGIN
    -- A stem's last letter may not be the word's: queri, query.
    RETURN (SELECT word FROM wordstill.space_word AS own
            WHERE length(stem) > 2 AND own.space_id = $1
              AND word >= left(stem, -1) AND word < left(stem, -1) || chr(1114111)
              AND (ts_lexize(stemmer, word))[1] = stem
            ORDER BY starts_with(token, left(word, -1)) DESC, length(word) DESC, word LIMIT 1);
END $$;
