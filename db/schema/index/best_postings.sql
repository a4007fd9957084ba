-- Returns the `depth` best documents for weighted stems, by the postings that the stems keep. A common stem gives only
-- its best few hundred, so the time does not grow with the corpus.
CREATE OR REPLACE FUNCTION wordstill.best_postings(stem_ids integer[], weights float8[], depth integer)
RETURNS TABLE (document_id bigint, score float8) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT document_id, sum(weight * use)
    FROM (SELECT weight, unnest(best_documents[:most]) AS document_id, unnest(best_weights[:most]) AS use
          FROM unnest($1, $2) AS asked (stem_id, weight),
               LATERAL (SELECT * FROM wordstill.indexed_stem WHERE id = stem_id LIMIT 1) AS own,
               greatest($3, CASE WHEN cardinality($1) > 1 THEN 500 END) AS most) AS posting
    GROUP BY document_id ORDER BY 2 DESC, document_id LIMIT $3
$$;
