-- Sets the verdicts of a name from their history, for the pairs of the actions from `first_action` on, and finds their
-- headwords in a space. An action that only agrees with the one before it leaves that one's time and name.
CREATE OR REPLACE FUNCTION wordstill.replay_verdicts(name text, space_id integer, first_action integer) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM wordstill.verdict WHERE space = $1 AND (word, neighbour) IN (  -- IS TRUE keeps this from becoming a join.
        SELECT word, neighbour FROM wordstill.verdict_change WHERE space = $1 AND action >= $3) IS TRUE;
    INSERT INTO wordstill.verdict (space, word, neighbour, is_accepted, relation, decided_at, decided_by, headword, neighbour_headword)
    SELECT $1, word, neighbour, latest.*, wordstill.verdict_headword($2, word), wordstill.verdict_headword($2, neighbour)
    FROM (SELECT DISTINCT word, neighbour FROM wordstill.verdict_change WHERE space = $1 AND action >= $3) AS pair,
    LATERAL (
        SELECT is_accepted, relation, decided_at, decided_by FROM (
            SELECT *, (is_accepted, relation) IS DISTINCT FROM (lag(is_accepted) OVER turns, lag(relation) OVER turns) AS is_new
            FROM wordstill.verdict_change
            WHERE space = $1 AND word = pair.word AND neighbour = pair.neighbour AND undone_at IS NULL
            WINDOW turns AS (ORDER BY action)
        ) AS change WHERE is_new ORDER BY action DESC LIMIT 1
    ) AS latest
    WHERE is_accepted IS NOT NULL;
$$;
