-- Returns the sum of the vectors of weighted stems, scaled to length 1. NULL if none of them has one.
CREATE OR REPLACE FUNCTION wordstill.query_vector(
    space_id integer, stem_ids integer[], weights float8[], OUT meaning halfvec)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    headwords CONSTANT text[] := ARRAY(SELECT (SELECT headword FROM wordstill.indexed_stem WHERE id = stem_id)
                                       FROM unnest(stem_ids) AS stem_id);
BEGIN
    -- The view `word_vectors` would lock every space's table.
    EXECUTE format('SELECT l2_normalize(sum(wordstill.scaled(embedding, $2[array_position($1, word)]))) '
                   'FROM wordstill.vectors_of_space_%s WHERE word = ANY ($1)', space_id)
    INTO meaning USING headwords, weights;
END $$;
