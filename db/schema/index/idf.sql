-- Returns BM25's inverse document frequency of a stem that `documents` of `total` have.
CREATE OR REPLACE FUNCTION wordstill.idf(documents float8, total integer) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ln((greatest(total, documents) + 1) / (documents + 0.5));
