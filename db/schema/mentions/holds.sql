-- Returns whether a sentence's tokens hold one of a term's forms.
CREATE OR REPLACE FUNCTION wordstill.holds(tokens integer[], forms jsonb) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM jsonb_to_recordset(forms) AS form (ids integer[]), unnest(array_positions(tokens, ids[1])) AS at
        WHERE tokens[at:at + cardinality(ids) - 1] = ids);
END $$;
