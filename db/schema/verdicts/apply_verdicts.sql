-- Returns one-way pairs after some verdicts. This is the one definition of which verdict holds.
--  * Of the verdicts on a pair of headwords the latest holds, and in a tie a rejection. A hyphen counts as a space.
--    A term that its headword only joins or splits (time-zone, timezone) counts as a headword too.
--  * An accepted pair is added if need be, and ranks first. Unless the verdict names a relation, it is a synonym,
--    or stays a variant or an abbreviation. Only `words` gain pairs, so that may be longer than `neighbours`.
--  * A rejected pair is dropped. If the verdict names a relation it stays, but a search does not follow it.
--  * A word that is rejected everywhere is no word's neighbour and in no accepted pair. It keeps its own
--    neighbours, but a search follows none.
-- `place` is a pair's index in the arrays, and NULL for an added pair, which has the verdict's `score`.
-- `is_accepted` is NULL if no verdict holds. It reads no table, so that a role needs only the view that calls it.
CREATE OR REPLACE FUNCTION wordstill.apply_verdicts(
    words text[], neighbours text[], relations text[], verdicts wordstill.verdict[]
) RETURNS TABLE (
    word text, rank bigint, neighbour text, place integer, score real, relation text, is_accepted boolean,
    is_followed boolean
) LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan
SET enable_nestloop = off SET jit = off AS $$  -- The one plan must suit a whole export too.
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH latest AS (
        SELECT DISTINCT ON (1, 2) replace(first, '-', ' ') AS key, replace(second, '-', ' ') AS neighbour_key, first, second,
               is_accepted, relation, headword, CASE second WHEN neighbour_headword THEN score END AS score
        FROM unnest(verdicts), unnest(ARRAY[headword, word]) AS first, unnest(ARRAY[neighbour_headword, neighbour]) AS second
        WHERE first <> second AND translate(first, '- ', '') = translate(headword, '- ', '')
          AND translate(second, '- ', '') = translate(neighbour_headword, '- ', '')
        ORDER BY 1, 2, decided_at DESC, is_accepted, relation, second <> neighbour_headword, second, headword
    ), barred AS (
        SELECT key FROM latest WHERE neighbour_key = ''
    ), held AS (
        SELECT word, neighbour_key, CASE second WHEN word THEN first ELSE second END AS added, is_accepted, relation,
               CASE word WHEN headword THEN score END AS score
        FROM latest JOIN (SELECT DISTINCT unnest(words COLLATE "C") AS word) AS asked ON key = replace(word, '-', ' ')
        WHERE neighbour_key <> '' AND (NOT is_accepted OR key NOT IN (TABLE barred))
    ), given AS (
        SELECT *, replace(nullif(neighbour, word), '-', ' ') AS neighbour_key
        FROM unnest(words COLLATE "C", neighbours COLLATE "C", relations) WITH ORDINALITY AS listed (word, neighbour, relation, place)
        WHERE neighbour IS NOT NULL
    )
    SELECT word, row_number() OVER (PARTITION BY word ORDER BY is_accepted IS NOT TRUE, place, score DESC NULLS LAST, added),
           coalesce(neighbour, added), place::integer, score,
           coalesce(held.relation, CASE WHEN is_accepted IS NOT TRUE OR given.relation IN (
               SELECT relation FROM wordstill.relation_properties() WHERE is_same_term) THEN given.relation ELSE 'synonym' END),
           is_accepted, is_accepted IS NOT FALSE AND replace(word, '-', ' ') NOT IN (TABLE barred)
    FROM given FULL JOIN held USING (word, neighbour_key)
    WHERE (is_accepted IS NOT FALSE OR held.relation IS NOT NULL AND place IS NOT NULL)
      AND (neighbour = word OR neighbour_key NOT IN (TABLE barred));
END $$;
