-- Returns the first `k` mentions of `own` in the index's random order, and how many there are in all. If
-- `other` is given, it must stand at `side`: 'before' or 'after' the mention within `reach` tokens, or
-- anywhere in the 'sentence'. Only the rarer one's sentences are read, and only until there are enough, so
-- `total` may be an estimate, unless it is `known`. Only sentences `among` the given ids count, if there are any.
CREATE OR REPLACE FUNCTION wordstill.find_lines(
    corpus integer, own wordstill.pattern[], other wordstill.pattern[], side text, reach integer, k bigint, known bigint,
    among bigint[], OUT sentence_ids bigint[], OUT first_tokens integer[], OUT last_tokens integer[],
    OUT total bigint, OUT is_estimate boolean
) LANGUAGE plpgsql STABLE PARALLEL SAFE
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    places CONSTANT bigint := 1 << 29;
    own_uses CONSTANT bigint := (SELECT coalesce(sum(occurrences), 0) FROM unnest(own));
    other_uses CONSTANT bigint := (SELECT coalesce(sum(occurrences), 0) FROM unnest(other));
    is_swapped CONSTANT boolean := other IS NOT NULL AND other_uses < own_uses;
    rarer CONSTANT wordstill.pattern[] := CASE WHEN is_swapped THEN other ELSE own END;
    commoner CONSTANT wordstill.pattern[] := CASE WHEN is_swapped THEN own ELSE other END;
    needed CONSTANT integer[] := (SELECT array_agg(anchor) FROM unnest(commoner));
    width bigint := least(places, ceil(places * (1.1 * k + 20) / greatest(CASE WHEN is_swapped THEN other_uses ELSE own_uses END, 1)));
    low bigint := 0;
    high bigint;
BEGIN
    IF side IS NULL OR side NOT IN ('before', 'after', 'sentence') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a position is before, after or sentence';
    END IF;
    total := 0;
    WHILE low < places AND total <= k LOOP
        high := least(low + width, places);
        SELECT sentence_ids || array_agg(id), first_tokens || array_agg(first), last_tokens || array_agg(last),
               total + count(*)
        INTO sentence_ids, first_tokens, last_tokens, total
        FROM (
            SELECT DISTINCT ON (hash & (places - 1), id, first) id, first, last
            FROM unnest(rarer) AS one,
                 wordstill.posted(corpus, one.anchor, low::integer, high::integer),
                 LATERAL (SELECT id, hash, tokens FROM wordstill.sentence
                          WHERE id = sentence_id AND hash & (places - 1) BETWEEN low AND high - 1 AND NOT retired
                            AND (other IS NULL OR tokens && needed) OFFSET 0) AS sentence,
                 wordstill.match_pattern(tokens, one) AS rare,
                 LATERAL (
                     SELECT rare.first_token, rare.last_token WHERE other IS NULL
                     UNION ALL
                     SELECT first, last
                     FROM (SELECT listed FROM unnest(commoner) AS listed WHERE anchor = ANY (tokens) OFFSET 0) AS present (another),
                          wordstill.match_pattern(tokens, another) AS common,
                          LATERAL (SELECT rare.*, common.* WHERE NOT is_swapped
                                   UNION ALL
                                   SELECT common.*, rare.* WHERE is_swapped) AS pair (first, last, other_first, other_last)
                     WHERE other IS NOT NULL AND CASE side
                         WHEN 'before' THEN first - other_last BETWEEN 1 AND reach
                         WHEN 'after' THEN other_first - last BETWEEN 1 AND reach
                         ELSE other_last < first OR other_first > last END
                 ) AS mention (first, last)
            WHERE among IS NULL OR sentence_id = ANY (among)
            ORDER BY hash & (places - 1), id, first, last DESC
        ) AS line;
        low := high;
        width := least(width * 2, ceil(low * (1.1 * k + 20 - total) / greatest(total, 1)));
    END LOOP;
    sentence_ids := sentence_ids[:least(k, total)];
    first_tokens := first_tokens[:least(k, total)];
    last_tokens := last_tokens[:least(k, total)];
    is_estimate := low < places AND known IS NULL;
    total := CASE WHEN low < places THEN coalesce(known, total::numeric * places / low) ELSE total END;
END $$;
