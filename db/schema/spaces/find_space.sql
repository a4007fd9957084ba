-- Returns the id of the space with this name, or of the default one for NULL. It raises an error if there is
-- none.
CREATE OR REPLACE FUNCTION wordstill.find_space(space text) RETURNS integer
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    chosen integer := (
        SELECT s.id FROM wordstill.space AS s
        WHERE published_at IS NOT NULL
          AND s.name = coalesce(find_space.space COLLATE "C", (SELECT name FROM wordstill.default_space)));
BEGIN
    IF chosen IS NULL THEN
        RAISE undefined_object USING
            MESSAGE = coalesce('no space is named ' || quote_literal(space), 'the store has no space yet'),
            HINT = 'wordstill.spaces lists the spaces, and `distil run` builds one.';
    END IF;
    RETURN chosen;
END $$;
