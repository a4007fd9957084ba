-- Returns the word of a space that a text stands for, with case and plurals folded. NULL if there is none.
CREATE OR REPLACE FUNCTION wordstill.word_of(text text, space text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN wordstill.find_word(wordstill.find_space(space), word_of.text);
END $$;
