-- Returns the headwords in the result of `split_text`, with the places of their first and last tokens. Those
-- inside a phrase are found too, but not those inside a word of a script without spaces. A word that only a
-- verdict names is a term too. Failing its exact spelling, a term is found whatever its accents, hyphens and
-- spaces, or by its stem. Further headwords that differ only in their hyphens are listed as not `is_nearest`.
CREATE OR REPLACE FUNCTION wordstill.find_terms(space_id integer, tokens text[])
RETURNS TABLE (term text, first_token integer, last_token integer, is_nearest boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    typed text COLLATE "C";
    typed_key text COLLATE "C";
    headwords text[];
    is_unspaced boolean;
    covered integer := 0;
    corpus CONSTANT integer := (SELECT corpus_id FROM wordstill.space WHERE id = $1);
    space_name CONSTANT text := (SELECT name FROM wordstill.space WHERE id = $1);
BEGIN
    FOR place IN 1..cardinality(tokens) LOOP
        typed := ltrim(tokens[place]);
        CONTINUE WHEN length(typed) < 4;
        CONTINUE WHEN (SELECT true FROM wordstill.token WHERE folded = typed AND corpus_id + 0 = corpus LIMIT 1);
        typed_key := wordstill.search_key(typed);
        CONTINUE WHEN EXISTS (
            SELECT FROM wordstill.spellings_of($1, space_name) WHERE key >= typed_key AND key < typed_key || chr(1114111)
               AND typed_key IN (key, wordstill.search_key(split_part(spelling, ' ', 1))));
        tokens[place] := replace(tokens[place], typed, coalesce(wordstill.word_by_stem($1, typed), typed));
    END LOOP;
    FOR start IN 1..cardinality(tokens) LOOP
        first_token := start;
        term := NULL;
        typed := '';
        is_unspaced := ltrim(tokens[start]) COLLATE "C"
            ~ '^[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]';
        -- The spelling grows for as long as some word starts with it.
        FOR place IN start..cardinality(tokens) LOOP
            typed := ltrim(typed || tokens[place]);
            typed_key := wordstill.search_key(typed);
            EXIT WHEN typed LIKE '%---' OR typed LIKE '%- -';
            EXIT WHEN place > start AND NOT EXISTS (
                SELECT FROM wordstill.spellings_of($1, space_name) WHERE key >= typed_key AND key < typed_key || chr(1114111));
            -- A function word has lost no accent (schon), and neither it nor a short word is part of a compound (no table).
            headwords := ARRAY(
                SELECT headword FROM (
                    SELECT *, row_number() OVER (ORDER BY spelling <> typed, priority, spelling) AS rank
                    FROM wordstill.spellings_of($1, space_name) WHERE key = typed_key) AS alike
                WHERE translate(spelling, '-', ' ') = translate(typed, '-', ' ') OR rank = 1 AND NOT EXISTS (
                    SELECT FROM unnest(CASE WHEN length(spelling) = length(typed) THEN ARRAY[typed]
                                            ELSE regexp_split_to_array(typed, '[ -]') END) AS part
                    WHERE length(part) < 3 OR (SELECT NOT is_content FROM wordstill.token JOIN wordstill.word USING (corpus_id, id)
                                               WHERE folded = part AND corpus_id + 0 = corpus LIMIT 1))
                GROUP BY headword ORDER BY min(rank));
            CONTINUE WHEN cardinality(headwords) = 0;
            last_token := place;
            FOREACH term IN ARRAY headwords LOOP
                is_nearest := term = headwords[1];
                EXIT WHEN is_unspaced;
                RETURN NEXT;
            END LOOP;
        END LOOP;
        IF is_unspaced AND term IS NOT NULL AND last_token > covered THEN
            covered := last_token;
            RETURN NEXT;
        END IF;
    END LOOP;
END $$;
