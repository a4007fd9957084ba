-- Returns what a verdict on a term is about: the space's own word for it, or else the term as the space folds it.
-- Failing its exact spelling, a hyphen counts as a space, and a phrase may end in a plural or other form of its last word.
CREATE OR REPLACE FUNCTION wordstill.verdict_headword(space_id integer, term text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT coalesce(wordstill.find_word($1, $2), (
        SELECT coalesce((
            SELECT headword
            FROM unnest(ARRAY[spaced, substring(spaced, '.* ') || wordstill.find_word($1, split_part(spaced, ' ', -1)),
                              CASE coalesce(language, 'en') WHEN 'en' THEN substring(spaced, '(.*[^s ]{2})s$') END]) AS typed,
                 LATERAL (SELECT * FROM wordstill.spellings_of($1, NULL) WHERE key = wordstill.search_key(typed) OFFSET 0) AS alike
            WHERE spaced LIKE '% %' AND replace(spelling, '-', ' ') = typed ORDER BY typed <> spaced, priority, spelling LIMIT 1), folded)
        FROM wordstill.space, wordstill.fold($2 COLLATE "C", language, rules) AS folded, replace(folded, '-', ' ') AS spaced WHERE id = $1))
$$;
