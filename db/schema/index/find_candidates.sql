-- Returns the documents that are worth scoring: `depth` each by their passages' nearness to `meaning`, by the stems'
-- best postings and, where those leave documents out, half as many with all the `plain` stems, by their `sparse` score.
CREATE OR REPLACE FUNCTION wordstill.find_candidates(
    space_id integer, stem_ids integer[], weights float8[], plain integer[], sparse sparsevec, meaning halfvec,
    depth integer)
RETURNS bigint[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    candidates bigint[] := ARRAY(SELECT document_id FROM wordstill.best_postings(stem_ids, weights, depth));
BEGIN
    IF cardinality(plain) > 1 AND EXISTS (SELECT FROM wordstill.indexed_stem WHERE id = ANY (plain) AND documents > 500) THEN
        candidates := candidates || ARRAY(
            SELECT document_id FROM (SELECT * FROM wordstill.indexed_document WHERE stems @> plain LIMIT 10 * depth) AS own
            ORDER BY inner_product(own.weights, sparse) DESC LIMIT depth / 2);
    END IF;
    RETURN candidates || wordstill.nearest_documents(space_id, meaning, depth);
END $$;
