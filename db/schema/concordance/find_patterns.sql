-- Returns the patterns of a word or phrase, in any case. Unless `exact`, they include its singular and
-- plurals, and the forms that the space pools with it. A name that looks like a plural (Windows) is a word of
-- its own.
CREATE OR REPLACE FUNCTION wordstill.find_patterns(corpus integer, space integer, typed text, exact boolean)
RETURNS wordstill.pattern[]
LANGUAGE plpgsql STABLE PARALLEL SAFE
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    own CONSTANT text COLLATE "C" := (
        SELECT wordstill.fold(btrim(regexp_replace(typed, '\s+', ' ', 'g')), language, rules)
        FROM wordstill.corpus AS c WHERE id = corpus);
    means_name CONSTANT boolean := (
        SELECT count(DISTINCT word_id) > 1 AND (
            bool_or(is_name AND text = typed) OR 3 * sum(occurrences * is_name::integer) > 2 * sum(occurrences))
        FROM wordstill.token, LATERAL (
            SELECT * FROM wordstill.token_count WHERE corpus_id = corpus AND token_id = token.id OFFSET 0) AS counted
        WHERE token.corpus_id + 0 = corpus AND folded = own);
    is_alone CONSTANT boolean := exact OR means_name;
    headword CONSTANT text COLLATE "C" := CASE WHEN NOT is_alone THEN wordstill.find_word(space, own) END;
BEGIN RETURN ARRAY(
    WITH split AS (
        SELECT row_number() OVER () AS number, pieces
        FROM (SELECT own UNION SELECT headword UNION
              SELECT alias FROM wordstill.space_alias WHERE space_id = space AND word = headword
                  AND NOT EXISTS (SELECT FROM wordstill.space_word WHERE space_id = space AND word = alias OFFSET 0)
             ) AS listed (spelling), wordstill.split_spelling(corpus, spelling) AS pieces
    ), slot AS (
        SELECT number, cardinality(pieces) AS length, place::integer - 1 AS place, token.id, token.kind, occurrences
        FROM split, unnest(pieces) WITH ORDINALITY AS listed (piece, place), LATERAL (
            SELECT piece
            UNION
            SELECT unnest(word.plurals || word.text) FROM wordstill.token AS same, LATERAL (
                SELECT * FROM wordstill.word WHERE corpus_id = corpus AND id = (
                    SELECT word_id FROM wordstill.token_count WHERE corpus_id = corpus AND token_id = same.id) OFFSET 0
            ) AS word
            WHERE same.folded = piece COLLATE "C" AND same.corpus_id + 0 = corpus
              AND place = cardinality(pieces) AND NOT is_alone
        ) AS allowed (spelling), LATERAL (
            SELECT id, kind, occurrences, is_name, min(word_id) OVER () < max(word_id) OVER () AS has_two_words
            FROM wordstill.token, LATERAL (
                SELECT * FROM wordstill.token_count WHERE corpus_id = corpus AND token_id = token.id OFFSET 0) AS counted
            WHERE folded = spelling COLLATE "C" AND token.corpus_id + 0 = corpus
        ) AS token
        WHERE exact OR cardinality(pieces) > 1 OR NOT has_two_words OR is_name = means_name
    ), rarest AS (
        -- The index has no marks.
        SELECT DISTINCT ON (number) number, place FROM slot WHERE kind <> 'mark'
        GROUP BY number, place ORDER BY number, sum(occurrences), place
    )
    SELECT DISTINCT (
        id, place, length,
        ARRAY(SELECT (other.place::bigint << 32) + other.id FROM slot AS other
              WHERE other.number = slot.number AND slot.length > 1 ORDER BY 1),
        occurrences)::wordstill.pattern
    FROM slot JOIN rarest USING (number, place));
END $$;
