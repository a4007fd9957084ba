-- Returns the distances from a phrase's lexemes to the words before and after it, which its stop words widen.
CREATE OR REPLACE FUNCTION wordstill.phrase_margins(config regconfig, phrase text) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_match(phraseto_tsquery(config, 'xqz ' || phrase || ' xqz')::text, '^\S+ (\S+) .* (\S+) \S+$');
