-- Returns a vector times a number, or NULL for NULL.
CREATE OR REPLACE FUNCTION wordstill.scaled(embedding halfvec, factor float8) RETURNS vector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN embedding::vector * array_fill(factor::real, ARRAY[coalesce(vector_dims(embedding), 1)])::vector;
