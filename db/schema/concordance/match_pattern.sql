-- Returns where a pattern stands among a sentence's tokens, counting from 1.
CREATE OR REPLACE FUNCTION wordstill.match_pattern(tokens integer[], pattern wordstill.pattern)
RETURNS TABLE (first_token integer, last_token integer) LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 1 AS $$
    SELECT first, first + pattern.length - 1
    FROM (SELECT unnest(array_positions(tokens, pattern.anchor)) - pattern.anchor_place) AS found (first)
    WHERE pattern.length = 1 OR NOT EXISTS (
        SELECT FROM generate_series(0, pattern.length - 1) AS place
        WHERE ((place::bigint << 32) + tokens[first + place] = ANY (pattern.codes)) IS NOT TRUE)
$$;
