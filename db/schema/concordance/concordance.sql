-- Returns a word's mentions, a line each. `sort` is 'random', 'document', 'left' or 'right'. Any order but
-- the first is that of a random `sample` of the lines, or of all if that is 0.
CREATE OR REPLACE FUNCTION wordstill.concordance(
    word text, n bigint DEFAULT 20, sort text DEFAULT 'random', containing text DEFAULT NULL,
    side text DEFAULT 'sentence', reach integer DEFAULT 3, skip bigint DEFAULT 0, sample bigint DEFAULT 500,
    exact boolean DEFAULT false, corpus text DEFAULT NULL, space text DEFAULT NULL
) RETURNS TABLE (
    line bigint, before text, keyword text, after text, source text, sentence_id bigint, total bigint, is_estimate boolean
) LANGUAGE sql STABLE PARALLEL SAFE ROWS 20 AS $$
    SELECT * FROM wordstill.list_lines(word, n, sort, containing, side, reach, skip, sample, exact, corpus, space, NULL)
$$;
