-- Returns a word's expansions after the verdicts, with the word itself at rank 1. An accepted one has the
-- weight 1. A word that is rejected everywhere keeps only its own forms.
CREATE OR REPLACE FUNCTION wordstill.expansions_of(space_id integer, word text)
RETURNS TABLE (rank bigint, expansion text, weight real, relation text)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    space_name CONSTANT text COLLATE "C" := (
        SELECT name FROM wordstill.space
        WHERE id = $1 AND EXISTS (SELECT FROM wordstill.verdict WHERE verdict.space = name));
    entry wordstill.expansion_entry;
BEGIN
    SELECT * INTO entry FROM wordstill.expansion_entry WHERE space_id = $1 AND word = $2 COLLATE "C";
    IF space_name IS NULL THEN
        RETURN QUERY SELECT rank, expansion, weight, relation
        FROM unnest(entry.expansions, entry.weights, entry.relations)
             WITH ORDINALITY AS listed (expansion, weight, relation, rank);
        RETURN;
    END IF;
    RETURN QUERY
    WITH own AS (
        SELECT DISTINCT ON (1) neighbour_headword COLLATE "default" AS expansion, is_accepted, relation
        FROM wordstill.verdict
        WHERE space = space_name AND headword = $2 COLLATE "C" AND neighbour_headword <> headword
        ORDER BY 1, decided_at DESC
    ), merged AS (
        SELECT rank, expansion, CASE WHEN is_accepted THEN 1 ELSE weight END AS weight,
               coalesce(own.relation, CASE
                   WHEN is_accepted AND coalesce(listed.relation, '') NOT IN ('variant', 'abbreviation') THEN 'synonym'
                   ELSE listed.relation END) AS relation
        FROM unnest(coalesce(entry.expansions, ARRAY[$2] COLLATE "default"), coalesce(entry.weights, '{1}'), entry.relations)
             WITH ORDINALITY AS listed (expansion, weight, relation, rank)
        FULL JOIN own USING (expansion)
        WHERE is_accepted IS NOT FALSE AND (rank = 1 OR listed.relation = 'family' AND weight = 1 OR NOT EXISTS (
            SELECT FROM unnest(ARRAY[$2 COLLATE "C", expansion]) AS either, LATERAL (
                SELECT FROM wordstill.verdict
                WHERE space = space_name AND headword = either COLLATE "C" AND neighbour_headword = '' LIMIT 1) AS lone))
    )
    SELECT row_number() OVER (ORDER BY weight DESC, rank, expansion COLLATE "C"), expansion, weight, relation
    FROM merged WHERE entry.word IS NOT NULL OR (SELECT count(*) FROM merged) > 1;
END $$;
