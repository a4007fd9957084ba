-- Returns `k`, or raises an error if a search cannot give that many rows.
CREATE OR REPLACE FUNCTION wordstill.check_k(k integer) RETURNS integer LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    IF k BETWEEN 0 AND 1000 THEN RETURN k; END IF;
    RAISE invalid_parameter_value USING MESSAGE = format('k must be from 0 to 1000, not %s', coalesce(k::text, 'NULL'));
END $$;
