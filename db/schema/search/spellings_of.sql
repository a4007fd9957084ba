-- Returns each spelling under which a search finds a headword. `space` is the name that its verdicts are kept under.
CREATE OR REPLACE FUNCTION wordstill.spellings_of(space_id integer, space text)
RETURNS TABLE (key text, spelling text, headword text, priority integer) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT wordstill.search_key(word), word, word, 1 FROM wordstill.space_word WHERE space_id = $1
    UNION ALL
    SELECT wordstill.search_key(alias), alias, word, 2 FROM wordstill.space_alias WHERE space_id = $1
    UNION ALL
    SELECT wordstill.search_key(headword), headword, headword, 3 FROM wordstill.verdict WHERE space = $2 COLLATE "C"
$$;
