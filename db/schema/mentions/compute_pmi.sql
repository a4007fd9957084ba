-- Returns the `depth` words with the highest PMI = ln(N n(w,c) / (n(w) n(c))), counting sentences, among
-- those that share at least `floor` sentences with the term. Above `cap` mentions (0: none), it counts a
-- sample.
CREATE OR REPLACE FUNCTION wordstill.compute_pmi(
    corpus integer, term text, forms jsonb, floor integer, cap integer, depth integer
) RETURNS TABLE (rank integer, partner text, pmi real, sentence_ids bigint[])
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 50
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
BEGIN RETURN QUERY
    WITH mention AS MATERIALIZED (
        SELECT sentence_id, tokens
        FROM wordstill.sample_forms(corpus, term, forms, 0, coalesce(nullif(cap, 0), 1e15::bigint), 0, 32767, false)
    ), by_token AS (
        SELECT token_id, array_agg(sentence_id) AS ids
        FROM (SELECT sentence_id, unnest(tokens) AS token_id FROM mention) AS pair
        GROUP BY token_id ORDER BY token_id
    ), by_word AS (
        SELECT (SELECT word_id FROM wordstill.token_count
                WHERE corpus_id = corpus AND token_id = by_token.token_id) AS word_id,
               wordstill.concatenate(ids) AS ids
        FROM by_token GROUP BY 1 HAVING sum(cardinality(ids)) >= floor
    ), own AS (
        SELECT word_id FROM jsonb_to_recordset(forms) AS form (ids integer[])
        JOIN wordstill.token_count ON corpus_id = corpus AND token_id = ANY (form.ids)
    ), candidate AS MATERIALIZED (
        SELECT word.text, word.sentences, ARRAY(SELECT DISTINCT unnest(ids)) AS ids
        FROM by_word,
        LATERAL (SELECT * FROM wordstill.word WHERE corpus_id = corpus AND id = word_id OFFSET 0) AS word
        WHERE word.is_lexical AND word_id NOT IN (TABLE own)
    )
    SELECT (row_number() OVER best_first)::integer, text,
           ln((SELECT sentences FROM wordstill.corpus WHERE id = compute_pmi.corpus)::float8 * cardinality(ids)
              / (SELECT count(*) FROM mention) / sentences)::real,
           ids
    FROM candidate WHERE cardinality(ids) >= floor
    WINDOW best_first AS (ORDER BY cardinality(ids)::float8 / sentences DESC, cardinality(ids) DESC, text)
    ORDER BY 1 LIMIT depth;
END $$;
