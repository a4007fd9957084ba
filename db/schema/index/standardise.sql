-- Returns scores on the scale where the best is 1 and the fortieth is 0. Where those hardly differ, the scale does not
-- magnify their differences. No score falls so far that it outweighs another scale's best.
CREATE OR REPLACE FUNCTION wordstill.standardise(scores float8[]) RETURNS float8[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    ranked CONSTANT float8[] := array_remove(ARRAY(SELECT unnest(scores) ORDER BY 1 DESC), NULL);
    fortieth CONSTANT float8 := coalesce(ranked[40], least(ranked[cardinality(ranked)], 0));
    zero CONSTANT float8 := least(fortieth, ranked[1] - 0.3 * abs(ranked[1]));
    span CONSTANT float8 := greatest(ranked[1] - zero, 1e-6);
BEGIN
    RETURN ARRAY(SELECT greatest(coalesce((score - zero) / span, 0), -0.5) FROM unnest(scores) AS score);
END $$;
