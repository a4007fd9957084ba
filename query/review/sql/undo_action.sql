-- Mark the :action of :name as undone, but for the pairs that a later action has decided either way, and return its
-- pairs. Its browser cannot undo it again.
UPDATE wordstill.verdict_change
SET browser = NULL, undone_at = CASE
    WHEN (replace(wordstill.verdict_headword(:space, word), '-', ' '), replace(wordstill.verdict_headword(:space, neighbour), '-', ' ')) NOT IN (
        SELECT replace(wordstill.verdict_headword(:space, first), '-', ' '), replace(wordstill.verdict_headword(:space, second), '-', ' ')
        FROM wordstill.verdict_change, LATERAL (VALUES (word, neighbour), (neighbour, word)) AS way (first, second)
        WHERE space = :name AND action > :action AND undone_at IS NULL
    ) THEN statement_timestamp() END
WHERE space = :name AND action = :action AND browser IS NOT NULL
RETURNING word, nullif(neighbour, '') AS neighbour, undone_at IS NOT NULL AS is_undone,
          wordstill.verdict_headword(:space, word) AS headword, wordstill.verdict_headword(:space, neighbour) AS neighbour_headword
