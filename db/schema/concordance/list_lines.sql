-- Returns the rows of `concordance`: from all sentences, or only from those whose ids are `among` these.
CREATE OR REPLACE FUNCTION wordstill.list_lines(
    word text, n bigint, sort text, containing text, side text, reach integer, skip bigint, sample bigint,
    exact boolean, corpus text, space text, among bigint[]
) RETURNS TABLE (
    line bigint, before text, keyword text, after text, source text, sentence_id bigint, total bigint, is_estimate boolean
) LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 20
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    chosen CONSTANT record := wordstill.find_scope(corpus, space);
    wanted CONSTANT bigint := coalesce(CASE sort WHEN 'random' THEN skip + n ELSE nullif(sample, 0) END, 1e15);
    own CONSTANT record := wordstill.find_patterns(chosen.corpus_id, chosen.space_id, word, exact);
    other CONSTANT wordstill.pattern[] := CASE WHEN containing IS NOT NULL THEN
        (wordstill.find_patterns(chosen.corpus_id, chosen.space_id, containing, false)).patterns END;
    known CONSTANT bigint := CASE WHEN containing IS NULL AND among IS NULL THEN own.total END;
    counted CONSTANT bigint := CASE WHEN known IS NOT NULL THEN 0 WHEN sample = 0 THEN 1e15 ELSE 1000 END;
    lines record;
BEGIN
    IF sort IS NULL OR sort NOT IN ('random', 'document', 'left', 'right') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a concordance is sorted by random, document, left or right';
    END IF;
    lines := wordstill.find_lines(chosen.corpus_id, own.patterns, other, side, reach, greatest(wanted, counted), known, among);
    IF lines.is_estimate AND wanted > counted THEN  -- Every page makes its estimate from the same lines.
        lines.total := (wordstill.find_lines(chosen.corpus_id, own.patterns, other, side, reach, counted, NULL, among)).total;
    END IF;
    RETURN QUERY
    WITH page AS (
        SELECT row_number() OVER (ORDER BY key, draw) AS line, id, first, last
        FROM unnest(lines.sentence_ids, lines.first_tokens, lines.last_tokens) WITH ORDINALITY AS listed (id, first, last, draw),
             LATERAL (SELECT CASE sort WHEN 'random' THEN NULL WHEN 'document' THEN ARRAY[id::text] ELSE (
                 SELECT ARRAY[(SELECT folded FROM wordstill.token WHERE corpus_id = chosen.corpus_id AND token.id = tokens[place + step]),
                              (SELECT folded FROM wordstill.token WHERE corpus_id = chosen.corpus_id AND token.id = tokens[place + 2 * step]),
                              (SELECT folded FROM wordstill.token WHERE corpus_id = chosen.corpus_id AND token.id = tokens[place + 3 * step])]
                 FROM wordstill.sentence,
                      LATERAL (SELECT CASE sort WHEN 'left' THEN first ELSE last END,
                                      CASE sort WHEN 'left' THEN -1 ELSE 1 END) AS outward (place, step)
                 WHERE sentence.id = listed.id) END COLLATE "C" OFFSET 0) AS ordered (key)
        WHERE draw <= wanted ORDER BY 1 OFFSET skip LIMIT n
    )
    SELECT line, left(text, start), substr(text, start + 1, stop - start), substr(text, stop + 1),
           (SELECT coalesce(nullif(title, ''), user_id) FROM wordstill.document WHERE document.id = document_id),
           page.id, lines.total, lines.is_estimate
    FROM page, LATERAL (SELECT * FROM wordstill.sentence WHERE sentence.id = page.id OFFSET 0) AS sentence,
    LATERAL (
        -- Tokens hold all of the text but its spaces.
        SELECT coalesce(sum(size) FILTER (WHERE place < first), 0), sum(size)
        FROM (SELECT place, (SELECT length(token.text) FROM wordstill.token
                             WHERE corpus_id = chosen.corpus_id AND token.id = tokens[place])
              FROM generate_series(1, last) AS place OFFSET 0) AS sized (place, size)
    ) AS letters (before, through),
    LATERAL (
        SELECT (letters.before + count(*) FILTER (WHERE place - number <= letters.before))::integer,
               (through + count(*) FILTER (WHERE place - number < through))::integer
        FROM unnest(array_positions(string_to_array(text, NULL), ' ')) WITH ORDINALITY AS spaces (place, number)
    ) AS span (start, stop)
    ORDER BY line;
END $$;
