-- Returns `k` completions of a search that is being typed, the commonest first. Each is the text with its last word
-- finished, and up to two words that often follow. They are counted in a sample of the documents that have the word
-- before, or else of those that have each of the likeliest completions. What only one document has stays private:
-- a long file is one document, and a copy of a sentence reveals nothing.
CREATE OR REPLACE FUNCTION wordstill.suggest(text text, k integer DEFAULT 10, corpus text DEFAULT NULL)
RETURNS TABLE (rank integer, suggestion text) LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    index CONSTANT wordstill.search_index := wordstill.find_index(corpus);
    pieces CONSTANT text[] := wordstill.split_words(text);
    is_open CONSTANT boolean := pieces[cardinality(pieces)] = '';
    head CONSTANT text := array_to_string(pieces[:cardinality(pieces) - 2 * is_open::integer], '');
    prefix text COLLATE "C";
    context integer[];
BEGIN
    IF wordstill.check_k(k) = 0 OR coalesce(length(text) > 200 OR cardinality(pieces) < 3, true) THEN RETURN; END IF;
    SELECT CASE WHEN is_open THEN (array_agg(key ORDER BY place DESC))[1] ELSE '' END,
           (array_agg(stem_id ORDER BY place))[count(*) - is_open::integer - 1:count(*) - is_open::integer]
    INTO prefix, context FROM wordstill.query_words(index.space_id, text);
    RETURN QUERY
    WITH completion AS MATERIALIZED (
        SELECT id, stem_id, documents FROM wordstill.indexed_word
        WHERE space_id = index.space_id AND key >= prefix AND key < prefix || chr(1114111) AND is_open
    ), anchor (phrase, word_id, documents, most) AS (
        SELECT context, NULL::integer, 0, 400 WHERE context <> '{}'
        UNION ALL
        (SELECT ARRAY[stem_id], id, documents, 40 FROM completion WHERE context = '{}' ORDER BY documents DESC, id LIMIT 2 * k)
    ), sampled AS (
        SELECT own.*, phrase, word_id, greatest(documents::float8 / most, 1) AS weight
        FROM anchor, LATERAL (SELECT * FROM wordstill.indexed_document
                              WHERE stems @> phrase AND (word_id = ANY (words)) IS NOT FALSE LIMIT most) AS own
    ), used AS (
        SELECT words[place:place + extra] AS word_ids, stems[place + extra] AS last_stem, max(weight) AS weight,
               regexp_replace(document.user_id, '#[0-9]+$', '') AS origin,
               min((SELECT hash FROM wordstill.sentence WHERE id = first_sentence_id + width_bucket(place, starts) - 1)) AS hash
        FROM sampled JOIN wordstill.document ON id = document_id AND retired_in IS NULL,
             LATERAL (SELECT start + cardinality(context) AS place FROM wordstill.find_phrase(stems, phrase) AS start) AS found,
             generate_series(0, 2) AS extra
        WHERE coalesce(words[place] = word_id, NOT is_open OR words[place] IN (SELECT id FROM completion))
          AND place + extra <= cardinality(words) AND width_bucket(place + extra, starts) = width_bucket(place, starts)
        GROUP BY 1, 2, 4
    )
    SELECT (row_number() OVER (ORDER BY uses DESC, word_ids))::integer, head || (
               SELECT string_agg(spelling, ' ' ORDER BY step) COLLATE "default"
               FROM unnest(word_ids) WITH ORDINALITY AS listed (id, step) JOIN wordstill.indexed_word USING (id))
    FROM (SELECT word_ids, last_stem, sum(weight) AS uses FROM used GROUP BY word_ids, last_stem
          HAVING count(DISTINCT hash) > cardinality(word_ids) OR cardinality(word_ids) = 1 AND index.documents < 10) AS counted
    JOIN wordstill.indexed_stem ON id = last_stem
    WHERE NOT is_stop_word AND (cardinality(word_ids) = 1 OR stem !~ '^[0-9]|^.$')
    ORDER BY 1 LIMIT k;
END $$;
