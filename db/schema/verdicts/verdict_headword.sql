-- Returns what a verdict on a term is about: the space's own word for it, or else the term as the space folds it.
CREATE OR REPLACE FUNCTION wordstill.verdict_headword(space_id integer, term text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT coalesce(wordstill.find_word($1, $2), (SELECT wordstill.fold($2, language, rules) FROM wordstill.space WHERE id = $1))
$$;
