-- Returns `k` completions of a search that is being typed, the commonest first. Each is the text with its last word
-- finished, and up to two words that often follow. They are counted in a sample of the documents, after the two
-- words before if any document has them so, or else after fewer. What only one document has stays private: a long
-- file is one document, and a copy of a sentence reveals nothing.
CREATE OR REPLACE FUNCTION wordstill.suggest(text text, k integer DEFAULT 10, corpus text DEFAULT NULL)
RETURNS TABLE (rank integer, suggestion text) LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    index CONSTANT wordstill.search_index := wordstill.find_index(corpus);
    pieces CONSTANT text[] := wordstill.split_words(text);
    is_open CONSTANT boolean := pieces[cardinality(pieces)] = '';
    head CONSTANT text := array_to_string(pieces[:cardinality(pieces) - 2 * is_open::integer], '');
    finished CONSTANT integer := cardinality(pieces) / 2 - is_open::integer;
    -- A new word may be finished with no regard to those before it, but not a part of a code.
    least_before CONSTANT integer :=
        CASE WHEN is_open AND (finished = 0 OR text ~ '\s[^\s0-9]{2,}$' AND head ~ ' $') THEN 0 ELSE 1 END;
    typed integer[];
    prefix text COLLATE "C";
    context integer[];
BEGIN
    IF wordstill.check_k(k) = 0 OR coalesce(length(text) > 200 OR cardinality(pieces) < 3, true) OR NOT is_open AND text !~ '\s$'
    THEN RETURN; END IF;
    SELECT array_agg(stem_id ORDER BY place), (array_agg(key ORDER BY place DESC))[1]
    INTO typed, prefix FROM wordstill.query_words(index.space_id, text);
    FOR before IN REVERSE least(finished, 2)..least_before LOOP
        context := typed[finished - before + 1:finished];
        RETURN QUERY
        WITH anchor (phrase, word_id, weight, most) AS (
            SELECT context, NULL::integer, 1, 400 WHERE NOT is_open
            UNION ALL
            (SELECT context || stem_id, id, CASE WHEN before = 0 THEN greatest(documents / 50.0, 1) ELSE 1 END, 50
             FROM wordstill.indexed_word
             WHERE is_open AND space_id = index.space_id AND key >= prefix AND key < prefix || chr(1114111)
             ORDER BY documents DESC, id LIMIT 2 * k + 40 * before)
        ), used AS (
            SELECT words[place:place + extra] AS word_ids, stems[place + extra] AS last_stem, max(weight) AS weight,
                   min((SELECT hash FROM wordstill.sentence
                        WHERE id = first_sentence_id + width_bucket(place, starts) - 1)) AS hash
            FROM anchor,
                 LATERAL (SELECT * FROM wordstill.indexed_document
                          WHERE stems @> phrase AND (word_id = ANY (words)) IS NOT FALSE
                            AND EXISTS (SELECT FROM wordstill.find_phrase(stems, starts, phrase)) LIMIT most) AS sampled
                 JOIN wordstill.document ON id = document_id AND retired_in IS NULL,
                 LATERAL (SELECT start + before AS place FROM wordstill.find_phrase(stems, starts, phrase) AS start) AS found,
                 generate_series(0, CASE WHEN before = 0 AND finished > 0 THEN 0 ELSE 2 END) AS extra
            WHERE (words[place] = word_id) IS NOT FALSE AND place + extra <= cardinality(words)
              AND width_bucket(place + extra, starts) = width_bucket(place, starts)
            GROUP BY word_ids, last_stem, regexp_replace(document.user_id, '#[0-9]+$', '')
        )
        SELECT (row_number() OVER (ORDER BY uses DESC, word_ids))::integer, head || (
                   SELECT string_agg(spelling, ' ' ORDER BY step) COLLATE "default"
                   FROM unnest(word_ids) WITH ORDINALITY AS listed (id, step) JOIN wordstill.indexed_word USING (id))
        FROM (SELECT word_ids, last_stem, sum(weight) AS uses FROM used GROUP BY word_ids, last_stem
              HAVING count(DISTINCT hash) > cardinality(word_ids) - (index.documents < 10)::integer) AS counted
        JOIN wordstill.indexed_stem ON id = last_stem
        WHERE NOT is_stop_word AND (cardinality(word_ids) = 1 OR stem !~ '^[0-9]|^.$')
        ORDER BY 1 LIMIT k;
        EXIT WHEN FOUND;
    END LOOP;
END $$;
