-- Returns the other names that the thesaurus of an index's corpus has for the terms of a text, as the index's stems.
-- Each is listed under every word of its term. The thesaurus is the default space, or else the corpus's newest.
CREATE OR REPLACE FUNCTION wordstill.thesaurus_names(space_id integer, text text)
RETURNS TABLE (key text, stem_ids integer[]) LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 3 AS $$
DECLARE
    thesaurus CONSTANT integer := (
        SELECT id FROM wordstill.space
        WHERE published_at IS NOT NULL AND judging IS NOT NULL
          AND corpus_id = (SELECT corpus_id FROM wordstill.space WHERE id = $1)
        ORDER BY name IN (SELECT name FROM wordstill.default_space) DESC, id DESC LIMIT 1);
BEGIN
    IF thesaurus IS NULL THEN RETURN; END IF;
    RETURN QUERY
    SELECT DISTINCT own.key, named.stems
    FROM wordstill.search_terms(thesaurus, $2) AS found, wordstill.other_names(thesaurus, term, typed, 'simple'),
         LATERAL (SELECT array_agg(stem_id ORDER BY place) AS stems FROM wordstill.query_words($1, name)
                  WHERE name <> typed HAVING count(*) = count(stem_id) AND count(*) > 0) AS named,
         wordstill.query_words($1, typed) AS own
    WHERE own.stem_id <> ALL (named.stems) IS NOT FALSE;
END $$;
