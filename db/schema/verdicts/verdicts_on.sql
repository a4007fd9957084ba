-- Returns the stored verdicts that `apply_verdicts` needs for one word's neighbours: the word's own, and any that
-- reject a neighbour everywhere.
CREATE OR REPLACE FUNCTION wordstill.verdicts_on(space text, word text, neighbours text[])
RETURNS TABLE (verdicts wordstill.verdict[]) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT own || ARRAY(SELECT verdict FROM wordstill.verdict WHERE space = $1 COLLATE "C" AND neighbour_headword = ''
                        AND headword = ANY ($3 || named COLLATE "C"))
    FROM (SELECT array_agg(verdict) AS own, array_agg(neighbour_headword) AS named
          FROM wordstill.verdict WHERE space = $1 COLLATE "C" AND headword = $2 COLLATE "C") AS on_word
$$;
