-- Returns a word's expansions after the verdicts, with the word itself at rank 1. An accepted one has the
-- weight 1. A word that is rejected everywhere keeps only its own forms.
CREATE OR REPLACE FUNCTION wordstill.expansions_of(space_id integer, word text)
RETURNS TABLE (rank bigint, expansion text, weight real, relation text, is_accepted boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off AS $$  -- A plan that was made before there were verdicts must suit thousands.
#variable_conflict use_column
DECLARE
    space_name CONSTANT text := (  -- NULL if it has no verdicts.
        SELECT space FROM wordstill.verdict WHERE space = (SELECT name FROM wordstill.space WHERE id = $1) LIMIT 1);
    entry wordstill.expansion_entry;
    bearing wordstill.verdict[];
    -- An abbreviation that keeps its capitals has its verdicts under the folded word.
    headword CONSTANT text := CASE WHEN $2 <> lower($2) THEN wordstill.verdict_headword($1, $2) ELSE $2 END;
BEGIN
    SELECT * INTO entry FROM wordstill.expansion_entry WHERE space_id = $1 AND word = $2 COLLATE "C";
    IF space_name IS NOT NULL THEN
        SELECT verdicts INTO bearing FROM wordstill.verdicts_on(space_name, headword, entry.expansions);
    END IF;
    IF bearing IS NULL OR cardinality(bearing) = 0 THEN
        RETURN QUERY SELECT rank, expansion, weight, relation, NULL::boolean
        FROM unnest(entry.expansions, entry.weights, entry.relations)
             WITH ORDINALITY AS listed (expansion, weight, relation, rank);
        RETURN;
    END IF;
    RETURN QUERY
    WITH kept AS (
        SELECT place, neighbour, relation, is_accepted,
               CASE WHEN is_accepted OR place = 1 THEN 1 ELSE entry.weights[place] END AS weight
        FROM wordstill.apply_verdicts(
            array_fill(headword COLLATE "default", ARRAY[coalesce(cardinality(entry.expansions), 1)]),
            coalesce(entry.expansions, ARRAY[$2] COLLATE "default"), entry.relations, bearing)
        WHERE is_followed OR place = 1 OR is_accepted IS NULL AND relation = 'family' AND entry.weights[place] = 1
    )
    SELECT row_number() OVER (ORDER BY weight DESC, place, neighbour COLLATE "C"), neighbour, weight, relation, is_accepted
    FROM kept WHERE entry.word IS NOT NULL OR (SELECT count(*) FROM kept) > 1;
END $$;
