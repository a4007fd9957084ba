-- Returns the sparse vector with these values at these dimensions, of which none may come twice.
CREATE OR REPLACE FUNCTION wordstill.as_sparse(ids integer[], weights real[]) RETURNS sparsevec
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
BEGIN
    -- pgvector allows 16,000 values.
    RETURN (SELECT '{' || coalesce(string_agg(id || ':' || weight, ','), '') || '}/1000000000'
            FROM unnest(ids[:16000], weights[:16000]) AS listed (id, weight));
END $$;
