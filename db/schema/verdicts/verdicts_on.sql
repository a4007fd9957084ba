-- Returns the stored verdicts that `apply_verdicts` needs for one word's neighbours: those with the word's search key,
-- and any that reject a neighbour's key everywhere. One call of `search_key` for all the neighbours is the quickest.
CREATE OR REPLACE FUNCTION wordstill.verdicts_on(space text, word text, neighbours text[])
RETURNS TABLE (verdicts wordstill.verdict[]) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT own || ARRAY(SELECT verdict FROM wordstill.verdict WHERE space || '' = $1 COLLATE "C" AND neighbour_headword = ''
                        AND wordstill.search_key(headword) = ANY (
                            string_to_array(wordstill.search_key(array_to_string($3 || named COLLATE "C", E'\n')), E'\n')))
    FROM (SELECT array_agg(verdict) AS own, array_agg(neighbour_headword) AS named FROM wordstill.verdict
          WHERE space || '' = $1 COLLATE "C" AND wordstill.search_key(headword) = wordstill.search_key($2 COLLATE "C")) AS on_word
$$;
