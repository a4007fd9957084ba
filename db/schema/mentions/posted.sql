-- Returns the sentences of a token whose place in the index is in [low, high), and a few others of the same
-- token. The index has no marks, so for a mark all the corpus is read.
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
    UNION ALL
    SELECT id FROM wordstill.sentence
    WHERE (SELECT kind = 'mark' FROM wordstill.token AS own WHERE corpus_id = corpus AND id = $2)
      AND id BETWEEN corpus * 10000000000 AND (SELECT indexed_to FROM wordstill.corpus AS c WHERE id = $1)
      AND hash & 536870911 BETWEEN low AND high - 1 AND $2 = ANY (tokens)
$$;
