-- Returns the mean of the vectors of a text's terms, with more weight for rarer ones. NULL if there is none.
CREATE OR REPLACE FUNCTION wordstill.embed(text text, space text DEFAULT NULL) RETURNS halfvec
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    chosen CONSTANT integer := wordstill.find_space(space);
    width CONSTANT integer := (SELECT dimensions FROM wordstill.space WHERE id = chosen);
    space_name CONSTANT text COLLATE "C" := (SELECT name FROM wordstill.space WHERE id = chosen);
BEGIN
    IF width IS NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = space_name || ' is a fused thesaurus, and has no vectors',
            HINT = 'Use one of the spaces that it was made from.';
    END IF;
    RETURN (
        SELECT (sum(wordstill.scaled(embedding, weight)) * array_fill(1 / sum(weight), ARRAY[width])::vector)::halfvec
        FROM (SELECT term COLLATE "C", count(*) AS uses
              FROM wordstill.find_terms(chosen, wordstill.split_text(chosen, $1)) WHERE is_nearest GROUP BY 1) AS counted,
             LATERAL (SELECT (1 + ln(uses::float8)) * greatest(frequency, 1)::float8 ^ -0.25 AS weight
                      FROM wordstill.space_word WHERE space_id = chosen AND word = term LIMIT 1) AS weighed,
             LATERAL (SELECT embedding FROM wordstill.word_vectors AS stored
                      WHERE stored.space = space_name AND word = term LIMIT 1) AS own
        HAVING count(*) > 0);
END $$;
