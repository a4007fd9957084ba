-- The word of a space that a text stands for, with case and plurals folded. NULL if there is none.
CREATE FUNCTION wordstill.word_of(text text, space text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    chosen integer := (
        SELECT s.id FROM wordstill.space AS s
        WHERE published_at IS NOT NULL
          AND s.name = coalesce(word_of.space COLLATE "C", (SELECT name FROM wordstill.default_space)));
BEGIN
    IF chosen IS NULL THEN
        RAISE undefined_object USING
            MESSAGE = coalesce('no space is named ' || quote_literal(space), 'the store has no space yet'),
            HINT = 'wordstill.spaces lists the spaces, and `distil run` builds one.';
    END IF;
    RETURN wordstill.find_word(chosen, word_of.text);
END $$;
