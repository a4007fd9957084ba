-- Returns what a neighbour loses of its cosine in a whole vocabulary: 0.04 for each factor of e by which it is rarer
-- than the headword, which counts as having at most 200 uses. Without both frequencies it loses nothing.
CREATE OR REPLACE FUNCTION wordstill.rarity_penalty(word_uses bigint, neighbour_uses bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 0.04 * ln(greatest(least(coalesce(word_uses, 0), 200)::float8 / greatest(coalesce(neighbour_uses, 200), 1), 1));
