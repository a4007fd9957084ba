-- Returns what `find_space` does, with a warning if the space has no expansions.
CREATE OR REPLACE FUNCTION wordstill.find_judged_space(space text) RETURNS integer
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    chosen integer := wordstill.find_space(space);
BEGIN
    IF (SELECT judging IS NULL FROM wordstill.space WHERE id = chosen) THEN
        RAISE WARNING 'the space is not judged, so it has no expansions' USING HINT = 'Run `distil judge`.';
    END IF;
    RETURN chosen;
END $$;
