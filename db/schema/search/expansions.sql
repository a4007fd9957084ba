-- Returns what a search for each term of a text should find. Terms come in the text's order, each once.
CREATE OR REPLACE FUNCTION wordstill.expansions(text text, space text DEFAULT NULL)
RETURNS TABLE (term text, expansion text, weight real, relation text)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 50 AS $$
DECLARE
    chosen CONSTANT integer := wordstill.find_judged_space(space);
BEGIN
    RETURN QUERY
    SELECT listed.term, own.expansion, own.weight, own.relation
    FROM (SELECT matched.term, min(matched.place) AS place
          FROM wordstill.find_terms(chosen, wordstill.split_text(chosen, $1))
               WITH ORDINALITY AS matched (term, first_token, last_token, place)
          GROUP BY matched.term) AS listed,
         wordstill.expansions_of(chosen, listed.term) AS own
    ORDER BY listed.place, own.rank;
END $$;
