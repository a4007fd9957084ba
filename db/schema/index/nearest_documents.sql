-- Returns the documents of the passages that are nearest to `meaning`: `depth` or more, if the index has so many.
CREATE OR REPLACE FUNCTION wordstill.nearest_documents(space_id integer, meaning halfvec, depth integer) RETURNS bigint[]
LANGUAGE plpgsql STABLE STRICT SET search_path FROM CURRENT AS $$
DECLARE
    search CONSTANT text := format(
        'SELECT array_agg(DISTINCT document_id), count(*) FROM (SELECT document_id FROM wordstill.passage WHERE %s '
        'ORDER BY embedding::halfvec(%s) <#> $1 LIMIT $2) AS nearest', wordstill.passages_of(space_id), vector_dims(meaning));
    -- A SET clause for these settings is refused to ordinary roles until pgvector has been loaded.
    effort CONSTANT text := current_setting('hnsw.ef_search');
    iteration CONSTANT text := current_setting('hnsw.iterative_scan');
    wanted integer := depth;
    passages integer;
    documents bigint[];
BEGIN
    LOOP  -- Long documents have many near passages each.
        PERFORM set_config('hnsw.ef_search', least(wanted, 1000)::text, true),
                set_config('hnsw.iterative_scan', 'relaxed_order', true);
        EXECUTE search INTO documents, passages USING meaning, wanted;
        EXIT WHEN cardinality(documents) >= depth OR passages < wanted;
        wanted := 4 * wanted;
    END LOOP;
    PERFORM set_config('hnsw.ef_search', effort, true), set_config('hnsw.iterative_scan', iteration, true);
    RETURN documents;
END $$;
