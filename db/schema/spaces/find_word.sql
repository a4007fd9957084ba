-- Returns the space's own spelling of a word: as given, else folded, else by an alias. NULL if it has none.
CREATE OR REPLACE FUNCTION wordstill.find_word(space_id integer, word text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT coalesce(
        (SELECT word FROM wordstill.space_word WHERE space_id = $1 AND word = $2 COLLATE "C"),
        (SELECT coalesce(
            (SELECT word FROM wordstill.space_word WHERE space_id = $1 AND word = folded),
            (SELECT word FROM wordstill.space_alias WHERE space_id = $1 AND alias = folded))
         FROM (SELECT wordstill.fold($2, language, rules) COLLATE "C" AS folded
               FROM wordstill.space WHERE id = $1 OFFSET 0) AS typed))
$$;
