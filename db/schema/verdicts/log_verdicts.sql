-- Adds an action to the history, from a JSON list of word, neighbour, verdict, relation and was. Returns each of those
-- as it is stored, with the verdict that stood on its headwords. The caller holds the lock on the space's verdicts.
CREATE OR REPLACE FUNCTION wordstill.log_verdicts(space_id integer, action integer, given jsonb, decided_by text, browser uuid)
RETURNS TABLE (word text, neighbour text, verdict text, relation text, standing jsonb, is_conflict boolean, is_change boolean)
LANGUAGE sql AS $$
    WITH compared AS (
        SELECT name, place, keys.*, spelt.*, stored.verdicts, given.verdict, new.relation, to_jsonb(old) AS standing, last.browser,
               coalesce(was ? 'verdict' AND old.verdict IS NOT NULL AND differs, false)
                   AND (old.verdict, old.relation) IS DISTINCT FROM (was ->> 'verdict', was ->> 'relation') AS is_conflict,
               differs OR given.verdict = 'accept' AND last.is_accepted IS NULL AS is_new
        FROM wordstill.space
        CROSS JOIN ROWS FROM (jsonb_to_recordset($3) AS (word text, neighbour text, verdict text, relation text, was jsonb))
            WITH ORDINALITY AS given (word, neighbour, verdict, relation, was, place)
        CROSS JOIN LATERAL (
            SELECT wordstill.verdict_headword(id, word) COLLATE "C", wordstill.verdict_headword(id, neighbour) COLLATE "C" OFFSET 0
        ) AS own (headword, neighbour_headword)
        CROSS JOIN LATERAL (  -- A term is stored folded, unless the space has it just as it is.
            SELECT CASE word WHEN headword THEN headword ELSE wordstill.fold(word, language, rules) END,
                   CASE neighbour WHEN neighbour_headword THEN neighbour_headword ELSE wordstill.fold(neighbour, language, rules) END
        ) AS spelt (word, neighbour)
        CROSS JOIN LATERAL (SELECT replace(headword, '-', ' ') AS key, replace(neighbour_headword, '-', ' ') AS neighbour_key) AS keys
        CROSS JOIN LATERAL (  -- The verdicts on any spelling of the pair.
            SELECT array_agg(other) AS verdicts FROM wordstill.verdict AS other
            WHERE space || '' = name AND wordstill.search_key(headword) = wordstill.search_key(own.headword)
              AND neighbour_key IN (replace(neighbour_headword, '-', ' '), replace(neighbour, '-', ' '))
              AND key IN (replace(headword, '-', ' '), replace(word, '-', ' '))
        ) AS stored
        LEFT JOIN LATERAL (
            SELECT word, nullif(neighbour, '') AS neighbour, CASE WHEN is_accepted THEN 'accept' ELSE 'reject' END AS verdict,
                   relation, decided_by
            FROM unnest(verdicts) ORDER BY decided_at DESC LIMIT 1
        ) AS old ON true
        LEFT JOIN LATERAL (
            SELECT is_accepted, browser FROM wordstill.verdict_change
            WHERE space = name AND word = spelt.word AND neighbour = spelt.neighbour AND undone_at IS NULL ORDER BY action DESC LIMIT 1
        ) AS last ON true
        -- A row from a file that names no relation keeps the stored one.
        CROSS JOIN coalesce(given.relation, CASE WHEN was IS NULL AND given.verdict = old.verdict THEN old.relation END) AS new (relation)
        CROSS JOIN LATERAL (SELECT (given.verdict, new.relation) IS DISTINCT FROM (old.verdict, old.relation) AS differs) AS test
        WHERE id = $1
    ), weighed AS (  -- A conflict holds back both directions, and the last row on two headwords overrules the others.
        SELECT *, NOT bool_or(is_conflict) OVER (PARTITION BY least(key, neighbour_key), greatest(key, neighbour_key))
                  AND (verdict, relation) IS NOT DISTINCT FROM (first_value(verdict) OVER pair, first_value(relation) OVER pair)
                  AND row_number() OVER (PARTITION BY word, neighbour ORDER BY place DESC) = 1 AS is_taken
        FROM compared WINDOW pair AS (PARTITION BY key, neighbour_key ORDER BY place DESC)
    ), logged AS (
        INSERT INTO wordstill.verdict_change (space, action, word, neighbour, is_accepted, relation, decided_at, decided_by, browser)
        SELECT DISTINCT ON (change.word, change.neighbour) name, $2, change.*, statement_timestamp(), $4, $5
        FROM weighed, LATERAL (
            -- Agreement is logged too wherever an undo could follow, so that it takes back no one else's verdict.
            SELECT word, neighbour, verdict = 'accept', relation WHERE verdict NOTNULL AND (is_new OR coalesce($5, browser) NOTNULL)
            UNION ALL  -- Other spellings that say something else are withdrawn.
            SELECT word, neighbour, NULL, NULL FROM unnest(verdicts)
            WHERE (is_accepted, relation) IS DISTINCT FROM (weighed.verdict = 'accept', weighed.relation)
        ) AS change (word, neighbour, is_accepted, relation)
        WHERE is_taken ORDER BY change.word, change.neighbour, is_accepted NULLS LAST
    )
    SELECT word, neighbour, verdict, relation, standing, is_conflict, is_taken AND is_new IS TRUE FROM weighed ORDER BY place
$$;
