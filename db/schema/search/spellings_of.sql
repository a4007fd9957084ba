-- Returns each spelling under which a search finds a headword. `space` is the name that its verdicts are kept under.
-- The `+ 0` and `|| ''` are as in the indexes of keys, and keep the planner from any that would read a whole space.
CREATE OR REPLACE FUNCTION wordstill.spellings_of(space_id integer, space text)
RETURNS TABLE (key text, spelling text, headword text, priority integer) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT wordstill.search_key(word), word, word, 1 FROM wordstill.space_word WHERE space_id + 0 = $1
    UNION ALL
    SELECT wordstill.search_key(alias), alias, word, 2 FROM wordstill.space_alias WHERE space_id + 0 = $1
    UNION ALL
    SELECT wordstill.search_key(headword), headword, headword, 3 FROM wordstill.verdict WHERE space || '' = $2 COLLATE "C"
$$;
