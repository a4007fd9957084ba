-- Returns the search index of the corpus with this name or, for NULL, of the last corpus to be ingested that has one.
-- It raises an error if there is none.
CREATE OR REPLACE FUNCTION wordstill.find_index(corpus text) RETURNS wordstill.search_index
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    chosen wordstill.search_index;
BEGIN
    SELECT own.* INTO chosen
    FROM wordstill.search_index AS own
    JOIN wordstill.space ON space.id = space_id JOIN wordstill.corpus AS indexed ON indexed.id = corpus_id
    WHERE published_at IS NOT NULL AND indexed.name = coalesce($1 COLLATE "C", indexed.name)
    ORDER BY ingested_at DESC LIMIT 1;
    IF NOT FOUND THEN
        RAISE undefined_object USING
            MESSAGE = coalesce('no corpus named ' || quote_literal($1) || ' has', 'no corpus has') || ' a search index',
            HINT = 'wordstill.corpora lists the corpora, and `distil index --corpus NAME` builds one.';
    END IF;
    RETURN chosen;
END $$;
