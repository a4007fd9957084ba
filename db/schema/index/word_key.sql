-- Returns the key under which the search index keeps a folded word: no accents, ligatures or thousands' commas.
CREATE OR REPLACE FUNCTION wordstill.word_key(spelling text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN spelling ~ '^[a-z0-9]*$' THEN spelling ELSE wordstill.search_key(regexp_replace(
        replace(replace(replace(spelling, 'œ', 'oe'), 'æ', 'ae'), 'ß', 'ss'), '''|,(?=[0-9]{3}\M)', '', 'g')) END
$$;
