-- Returns a seeded sort key for anything that has a content hash.
CREATE OR REPLACE FUNCTION wordstill.shuffle(hash bigint, term text, seed bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashint8extended(hash, hashtextextended(term COLLATE "C", seed));
