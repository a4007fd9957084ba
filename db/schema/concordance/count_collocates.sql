-- Returns the content words that stand at `side` of a word, in a `sample` of its mentions. `shared` counts
-- the mentions in the sample, and the scores scale that up to the corpus. With f for frequencies, logDice is
-- 14 + log2(2 f(both) / (f(word) + f(collocate))), and PMI is ln(observed / expected). No word of
-- the term itself is its collocate, nor one of a `rival` term.
CREATE OR REPLACE FUNCTION wordstill.count_collocates(
    corpus integer, space integer, typed text, rival text, side text, reach integer, sample bigint, least_shared integer
) RETURNS TABLE (collocate text, shared bigint, frequency bigint, pmi float8, logdice float8, total bigint, scale float8)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 200
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    own CONSTANT record := wordstill.find_patterns(corpus, space, typed, false);
    own_tokens CONSTANT integer[] := ARRAY(
        SELECT (code & 4294967295)::integer
        FROM unnest(own.patterns || (wordstill.find_patterns(corpus, space, rival, false)).patterns), unnest(codes || anchor::bigint) AS code);
    lines CONSTANT record := wordstill.find_lines(
        corpus, own.patterns, NULL, side, reach, coalesce(nullif(sample, 0), 1e15)::bigint, own.total, NULL);
    factor CONSTANT float8 := lines.total::float8 / nullif(cardinality(lines.sentence_ids), 0);
    windows CONSTANT float8 := (
        SELECT CASE side WHEN 'sentence' THEN sentences ELSE words::float8 / greatest(reach, 1) END
        FROM wordstill.corpus AS c WHERE id = corpus);
BEGIN RETURN QUERY
    WITH by_token AS (
        SELECT token_id, array_agg(line) AS mentions
        FROM (SELECT line, unnest((
                  SELECT CASE side WHEN 'before' THEN tokens[first - reach : first - 1]
                                   WHEN 'after' THEN tokens[last + 1 : last + reach] ELSE tokens END
                  FROM wordstill.sentence WHERE sentence.id = listed.id)) AS token_id
              FROM unnest(lines.sentence_ids, lines.first_tokens, lines.last_tokens)
                   WITH ORDINALITY AS listed (id, first, last, line)
              UNION ALL SELECT 0, unnest(own_tokens)) AS pair  -- Line 0 marks the words to leave out.
        GROUP BY token_id ORDER BY token_id
    ), by_word AS (
        SELECT (SELECT word_id FROM wordstill.token_count WHERE corpus_id = corpus AND token_id = by_token.token_id) AS word_id,
               wordstill.concatenate(mentions) AS mentions
        FROM by_token GROUP BY 1
    ), by_headword AS (
        SELECT coalesce((SELECT word FROM wordstill.space_alias WHERE space_id = space AND alias = listed.text
                         AND NOT EXISTS (SELECT FROM wordstill.space_word WHERE space_id = space AND word = listed.text OFFSET 0)),
                        listed.text) AS headword,
               sum(listed.frequency) AS seen, wordstill.concatenate(mentions) AS mentions
        FROM by_word, LATERAL (SELECT * FROM wordstill.word WHERE corpus_id = corpus AND id = word_id OFFSET 0) AS listed
        WHERE is_content OR is_lexical AND listed.text ~ '[0-9_]'
        GROUP BY 1 HAVING sum(cardinality(mentions)) >= least_shared
    ), counted AS MATERIALIZED (
        SELECT headword, (SELECT count(DISTINCT line) FROM unnest(mentions) AS line) AS shared,
               greatest(seen::bigint, (
                   SELECT frequency FROM wordstill.space_word WHERE space_id = space AND word = headword
                   AND (SELECT corpus_id FROM wordstill.space AS s WHERE id = space) = corpus)) AS frequency
        FROM by_headword WHERE 0 <> ALL (mentions)
    )
    SELECT headword COLLATE "default", shared, frequency, ln(together * windows / lines.total / frequency),
           14 + ln(2 * together / (lines.total + frequency)) / ln(2), lines.total, factor
    FROM counted, least(shared * factor, frequency) AS together
    WHERE shared >= least_shared;
END $$;
