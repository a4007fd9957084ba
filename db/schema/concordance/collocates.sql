-- Returns a word's `k` strongest collocates by `measure`: 'logdice' or 'pmi'. PMI favours rare words, so by
-- default it asks for 5 shared mentions, and logDice for 2.
CREATE OR REPLACE FUNCTION wordstill.collocates(
    word text, k integer DEFAULT 20, side text DEFAULT 'sentence', measure text DEFAULT 'logdice',
    reach integer DEFAULT 3, least_shared integer DEFAULT NULL, sample bigint DEFAULT 2000,
    corpus text DEFAULT NULL, space text DEFAULT NULL
) RETURNS TABLE (rank bigint, collocate text, pmi float8, shared bigint, logdice float8)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 20 AS $$
#variable_conflict use_column
BEGIN
    IF measure IS NULL OR measure NOT IN ('logdice', 'pmi') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a measure is logdice or pmi';
    END IF;
    RETURN QUERY
    SELECT row_number() OVER (ORDER BY round(CASE measure WHEN 'pmi' THEN pmi ELSE logdice END::numeric, 9) DESC,
                                       shared DESC, collocate COLLATE "C"),
           collocate, round(pmi::numeric, 5)::float8, shared, round(logdice::numeric, 5)::float8
    FROM wordstill.find_scope(corpus, space),
         wordstill.count_collocates(corpus_id, space_id, word, NULL, side, reach, sample,
                                    coalesce(least_shared, CASE measure WHEN 'pmi' THEN 5 ELSE 2 END))
    ORDER BY 1 LIMIT k;
END $$;
