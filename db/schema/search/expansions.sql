-- Returns what a search for each term of a text should find. Terms come in the text's order, each once.
CREATE OR REPLACE FUNCTION wordstill.expansions(text text, space text DEFAULT NULL)
RETURNS TABLE (term text, expansion text, weight real, relation text)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 50 AS $$
DECLARE
    chosen CONSTANT integer := wordstill.find_judged_space(space);
BEGIN
    RETURN QUERY
    SELECT listed.term, own.expansion, own.weight, own.relation
    FROM (SELECT matched.term, min(place) AS place
          FROM wordstill.search_terms(chosen, $1) AS matched WHERE is_nearest GROUP BY 1) AS listed,
         wordstill.expansions_of(chosen, listed.term) AS own
    ORDER BY listed.place, listed.term, own.rank;
END $$;
