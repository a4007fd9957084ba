-- Returns the documents that are worth scoring: `depth` by the stems' best postings, and half as many that have all the
-- `plain` stems, by their `sparse` score. It adds `depth` by nearness to `meaning`, unless a short search has
-- enough of the second kind, which those would hardly ever pass.
CREATE OR REPLACE FUNCTION wordstill.find_candidates(
    space_id integer, stem_ids integer[], weights float8[], plain integer[], sparse sparsevec, meaning halfvec,
    depth integer)
RETURNS bigint[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    by_postings CONSTANT bigint[] := ARRAY(SELECT document_id FROM wordstill.best_postings(stem_ids, weights, depth));
    complete bigint[];
BEGIN
    IF cardinality(plain) = 1 AND cardinality(stem_ids) < 3 THEN
        complete := by_postings;
    ELSIF cardinality(plain) > 1 THEN
        complete := ARRAY(
            SELECT document_id FROM (SELECT * FROM wordstill.indexed_document WHERE stems @> plain LIMIT 5 * depth) AS own
            ORDER BY inner_product(own.weights, sparse) DESC LIMIT depth / 2);
    END IF;
    IF cardinality(plain) < 5 AND cardinality(complete) >= depth / 4 AND cardinality(by_postings) = depth THEN
        RETURN by_postings || complete;
    END IF;
    RETURN by_postings || complete || wordstill.nearest_documents(space_id, meaning, depth);
END $$;
