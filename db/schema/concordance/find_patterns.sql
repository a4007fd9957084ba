-- Returns the patterns of a word or phrase, and its `total` of mentions if the store knows that. Unless `exact`,
-- they include its singular and plurals, and the forms that the space pools with it.
CREATE OR REPLACE FUNCTION wordstill.find_patterns(
    corpus integer, space integer, typed text, exact boolean, OUT patterns wordstill.pattern[], OUT total bigint
) LANGUAGE plpgsql STABLE PARALLEL SAFE
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    own CONSTANT text COLLATE "C" := (
        SELECT wordstill.fold(btrim(regexp_replace(typed, '\s+', ' ', 'g')), language, rules)
        FROM wordstill.corpus AS c WHERE id = corpus);
    with_plurals CONSTANT boolean := NOT exact AND NOT EXISTS (
        SELECT FROM wordstill.space AS s WHERE id = space AND recipe @? '$.**.plurals ? (@ == false)');
    means_name CONSTANT boolean := (
        SELECT bool_and(is_name AND cardinality(split) = 1) FROM wordstill.find_tokens(corpus, own, typed, with_plurals));
    headword CONSTANT text COLLATE "C" := CASE WHEN NOT exact AND means_name IS NOT TRUE THEN wordstill.find_word(space, own) END;
BEGIN
    WITH slot AS (
        SELECT token.* FROM (
            SELECT coalesce(headword, own), coalesce(nullif(headword, own), typed)
            UNION ALL
            SELECT alias, NULL FROM wordstill.space_alias WHERE space_id = space AND word = headword
                AND NOT EXISTS (SELECT FROM wordstill.space_word WHERE space_id = space AND word = alias OFFSET 0)
        ) AS listed (spelling, as_typed), wordstill.find_tokens(corpus, spelling, as_typed, with_plurals) AS token
    ), rarest AS (
        -- The index has no marks.
        SELECT DISTINCT ON (split) split, place FROM slot
        GROUP BY split, place ORDER BY split, bool_or(kind = 'mark'), sum(occurrences), place
    )
    SELECT coalesce(array_agg(DISTINCT (
        id, place, cardinality(split),
        ARRAY(SELECT DISTINCT (other.place::bigint << 32) + other.id FROM slot AS other
              WHERE other.split = slot.split AND cardinality(split) > 1 ORDER BY 1),
        occurrences)::wordstill.pattern), '{}')
    INTO patterns FROM slot JOIN rarest USING (split, place);
    -- The index counts single tokens. A space has counted its phrases, unless the corpus has changed since.
    SELECT CASE WHEN max(length) = 1 THEN sum(occurrences) ELSE (
        SELECT frequency FROM wordstill.space_word, wordstill.space AS s, wordstill.corpus AS c
        WHERE space_id = space AND word = headword AND s.id = space AND c.id = corpus AND s.corpus_id = corpus
          AND NOT jsonb_path_exists(recipe, '$.**.corpus_revision ? (@ != $revision)', jsonb_build_object('revision', revision))) END
    INTO total FROM unnest(patterns);
END $$;
