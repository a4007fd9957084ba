-- Returns one-way pairs after some verdicts. This is the one definition of which verdict holds.
--  * Of the verdicts on a pair of headwords the latest holds, and in a tie a rejection.
--  * An accepted pair is added if need be, and ranks first. Unless the verdict names a relation, it is a synonym,
--    or stays a variant or an abbreviation.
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
) LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH barred AS (
        SELECT headword FROM unnest(verdicts) WHERE neighbour_headword = ''
    ), latest AS (
        SELECT DISTINCT ON (1, 2) headword AS word, neighbour_headword AS neighbour, is_accepted, relation, score
        FROM unnest(verdicts) WHERE neighbour_headword NOT IN ('', headword)
        ORDER BY 1, 2, decided_at DESC, is_accepted, relation
    )
    SELECT word, row_number() OVER (PARTITION BY word ORDER BY is_accepted IS NOT TRUE, place, score DESC NULLS LAST, neighbour),
           neighbour, place::integer, score,
           coalesce(held.relation, CASE WHEN is_accepted IS NOT TRUE OR given.relation IN (
               SELECT relation FROM wordstill.relation_properties() WHERE is_same_term) THEN given.relation ELSE 'synonym' END),
           is_accepted, is_accepted IS NOT FALSE AND word NOT IN (TABLE barred)
    FROM unnest(words COLLATE "C", neighbours COLLATE "C", relations)
         WITH ORDINALITY AS given (word, neighbour, relation, place)
    FULL JOIN (SELECT * FROM latest WHERE NOT is_accepted OR word NOT IN (TABLE barred)) AS held USING (word, neighbour)
    WHERE (is_accepted IS NOT FALSE OR held.relation IS NOT NULL AND place IS NOT NULL)
      AND (neighbour = word OR neighbour NOT IN (TABLE barred));
END $$;
