-- Returns what `websearch_to_tsquery` does, but each term may also be matched, or excluded, by its other names.
CREATE OR REPLACE FUNCTION wordstill.websearch(
    text text, config regconfig DEFAULT get_current_ts_config(), space text DEFAULT NULL) RETURNS tsquery
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    -- A ruled line of minus signs would overflow PostgreSQL's stack of operators.
    SELECT wordstill.parse_search(regexp_replace($1, '(?:-[\s!&|()<]*){30,}', ' ', 'g'), $2, $3, is_websearch => true)
$$;
