-- Mark the :action of :name as undone, but for the pairs that a later action has decided, and return its pairs.
-- Either way its browser cannot undo it again.
UPDATE wordstill.verdict_change AS change
SET browser = NULL, undone_at = CASE WHEN last_action = :action THEN statement_timestamp() END
FROM (
    SELECT action, word, neighbour, headword, neighbour_headword, max(action) OVER (
        PARTITION BY least(headword, neighbour_headword), greatest(headword, neighbour_headword)) AS last_action
    FROM wordstill.verdict_change, wordstill.verdict_headword(:space, word) AS headword,
         wordstill.verdict_headword(:space, neighbour) AS neighbour_headword
    WHERE space = :name AND action >= :action AND undone_at IS NULL
) AS pair
WHERE space = :name AND change.action = :action
  AND (change.action, change.word, change.neighbour) = (pair.action, pair.word, pair.neighbour)
RETURNING pair.word, nullif(pair.neighbour, '') AS neighbour, headword, neighbour_headword, undone_at NOTNULL AS is_undone
