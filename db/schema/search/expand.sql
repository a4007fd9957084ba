-- Returns what `plainto_tsquery` does, but each term may also be matched by its other names.
CREATE OR REPLACE FUNCTION wordstill.expand(
    text text, config regconfig DEFAULT get_current_ts_config(), space text DEFAULT NULL) RETURNS tsquery
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT wordstill.parse_search($1, $2, $3, is_websearch => false)
$$;
