-- Returns the headwords in the result of `split_text`, with the places of their first and last tokens. Those
-- inside a phrase are found too, but not those inside a word of a script without spaces. A form that the
-- corpus never uses is found by its stem. A word that only a verdict names is a term too.
CREATE OR REPLACE FUNCTION wordstill.find_terms(space_id integer, tokens text[])
RETURNS TABLE (term text, first_token integer, last_token integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    spelling text COLLATE "C";
    next_spelling text COLLATE "C";
    headword text;
    is_unspaced boolean;
    covered integer := 0;
    corpus CONSTANT integer := (SELECT corpus_id FROM wordstill.space WHERE id = $1);
    space_name CONSTANT text COLLATE "C" := (
        SELECT name FROM wordstill.space
        WHERE id = $1 AND EXISTS (SELECT FROM wordstill.verdict WHERE verdict.space = name));
BEGIN
    FOR place IN 1..cardinality(tokens) LOOP
        spelling := ltrim(tokens[place]);
        CONTINUE WHEN length(spelling) < 4;
        CONTINUE WHEN (SELECT true FROM wordstill.token WHERE folded = spelling AND corpus_id + 0 = corpus LIMIT 1);
        CONTINUE WHEN wordstill.find_word($1, spelling) IS NOT NULL;
        CONTINUE WHEN (SELECT true FROM wordstill.verdict WHERE space = space_name AND is_accepted
                       AND verdict.headword >= spelling AND verdict.headword < spelling || '!' LIMIT 1);
        tokens[place] := replace(tokens[place], spelling, coalesce(wordstill.word_by_stem($1, spelling), spelling));
    END LOOP;
    FOR start IN 1..cardinality(tokens) LOOP
        first_token := start;
        term := NULL;
        spelling := '';
        is_unspaced := ltrim(tokens[start]) COLLATE "C"
            ~ '^[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]';
        -- The spelling grows for as long as some word starts with it.
        FOR place IN start..cardinality(tokens) LOOP
            spelling := ltrim(spelling || tokens[place]);
            SELECT known, word INTO next_spelling, headword FROM (
                (SELECT word AS known, word, false AS is_alias FROM wordstill.space_word AS own
                 WHERE own.space_id = $1 AND word >= spelling ORDER BY word LIMIT 1)
                UNION ALL
                (SELECT alias, word, true FROM wordstill.space_alias AS other
                 WHERE other.space_id = $1 AND alias >= spelling ORDER BY alias LIMIT 1)
                UNION ALL
                (SELECT verdict.headword, verdict.headword, true FROM wordstill.verdict
                 WHERE space_name IS NOT NULL AND space = space_name AND verdict.headword >= spelling
                 ORDER BY 1 LIMIT 1)
            ) AS following ORDER BY known, is_alias LIMIT 1;
            EXIT WHEN NOT FOUND OR NOT starts_with(next_spelling, spelling);
            CONTINUE WHEN next_spelling <> spelling;
            term := headword;
            last_token := place;
            IF NOT is_unspaced THEN RETURN NEXT; END IF;
        END LOOP;
        IF is_unspaced AND term IS NOT NULL AND last_token > covered THEN
            covered := last_token;
            RETURN NEXT;
        END IF;
    END LOOP;
END $$;
