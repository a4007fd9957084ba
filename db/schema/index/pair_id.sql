-- Returns the dimension of a document's `weights` that stands for one stem followed by another.
CREATE OR REPLACE FUNCTION wordstill.pair_id(stem_id integer, next_id integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 1 + (stem_id * 179424673::bigint + next_id) % 999999937;
