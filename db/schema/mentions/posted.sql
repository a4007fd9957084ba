-- Returns the sentences of a token whose place in the index is in [low, high), and a few others of the same
-- token.
CREATE OR REPLACE FUNCTION wordstill.posted(corpus integer, token integer, low integer, high integer)
RETURNS TABLE (sentence_id bigint) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT (block << 24) + (unnest(entries[width_bucket((first_level << 24) - 1, entries) + 1
                                           : width_bucket((last_level << 24) + 16777215, entries)]) & 16777215)
    FROM (
        SELECT block, entries,
               ((greatest(low, first_place) - first_place) * 128::bigint / (last_place - first_place + 1))::integer,
               ((least(high - 1, last_place) - first_place) * 128::bigint / (last_place - first_place + 1))::integer
        FROM wordstill.posting
        WHERE corpus_id = corpus AND key = token AND last_place >= low AND first_place < high
        UNION ALL
        SELECT block, entries, token % 32, token % 32
        FROM wordstill.posting WHERE corpus_id = corpus AND key = -1 - token / 32
    ) AS chunk (block, entries, first_level, last_level)
$$;
