-- Returns the sum of the vectors of weighted stems, scaled to length 1. NULL if none of them has one.
CREATE OR REPLACE FUNCTION wordstill.query_vector(space_id integer, stem_ids integer[], weights float8[]) RETURNS halfvec
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    space_name CONSTANT text COLLATE "C" := (SELECT name FROM wordstill.space WHERE id = $1);
BEGIN
    RETURN (SELECT l2_normalize(sum(wordstill.scaled(embedding, weight)))
            FROM unnest(stem_ids, weights) AS asked (stem_id, weight),
                 LATERAL (SELECT headword FROM wordstill.indexed_stem WHERE id = stem_id LIMIT 1) AS own,
                 LATERAL (SELECT embedding FROM wordstill.word_vectors WHERE space = space_name AND word = headword LIMIT 1) AS stored);
END $$;
