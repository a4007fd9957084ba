-- Returns a folded spelling without its accents, hyphens and spaces. The indexes that are named
-- `..._search_key` hold this expression, so a change to it needs a migration.
CREATE OR REPLACE FUNCTION wordstill.search_key(spelling text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT normalize(regexp_replace(normalize(translate(spelling, 'øłđ -', 'old'), NFD), '[\u0300-\u036f]', '', 'g'))
$$;
