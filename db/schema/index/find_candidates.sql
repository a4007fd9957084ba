-- Returns the documents that are worth scoring: about `depth` each by the passages nearest to `meaning`, by the
-- stems' best postings and, where those lists are cut short, by having all the `plain` stems.
CREATE OR REPLACE FUNCTION wordstill.find_candidates(
    space_id integer, stem_ids integer[], weights float8[], plain integer[], meaning halfvec, depth integer) RETURNS bigint[]
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT
SET hnsw.ef_search = 40 SET hnsw.iterative_scan = relaxed_order AS $$
DECLARE
    found_ids bigint[];
BEGIN
    IF meaning IS NOT NULL THEN
        EXECUTE format('SELECT ARRAY(SELECT document_id FROM wordstill.passage WHERE %s '
                       'ORDER BY embedding::halfvec(%s) <#> $1 LIMIT $2)', wordstill.passages_of(space_id), vector_dims(meaning))
        INTO found_ids USING meaning, depth;
    END IF;
    IF cardinality(plain) > 1 AND EXISTS (SELECT FROM wordstill.indexed_stem WHERE id = ANY (plain) AND documents > 500) THEN
        found_ids := found_ids || ARRAY(SELECT document_id FROM wordstill.indexed_document WHERE stems @> plain LIMIT depth);
    END IF;
    RETURN found_ids || ARRAY(SELECT document_id FROM wordstill.best_postings(stem_ids, weights, depth));
END $$;
