-- Count the pairs of headwords that have a verdict in :name, and list the verdicts that were given or restored after
-- :since, oldest first. With :word, take only its pairs, and the words that are rejected everywhere.
SELECT count(DISTINCT (replace(headword, '-', ' '), replace(neighbour_headword, '-', ' '))) AS total,
       coalesce(jsonb_agg(jsonb_build_object(
           'word', word, 'neighbour', nullif(neighbour, ''), 'relation', relation, 'decided_at', decided_at,
           'verdict', CASE WHEN is_accepted THEN 'accept' ELSE 'reject' END, 'decided_by', decided_by,
           'headword', headword, 'neighbour_headword', nullif(neighbour_headword, '')
       ) ORDER BY decided_at, word, neighbour) FILTER (WHERE decided_at > coalesce(:since::timestamptz, '-infinity') OR (word, neighbour) IN (
           SELECT word, neighbour FROM wordstill.verdict_change WHERE space = :name AND undone_at > :since)), '[]') AS verdicts
FROM wordstill.verdict
WHERE space = :name AND (:word::text IS NULL OR replace(:word, '-', ' ') IN (replace(headword, '-', ' '), replace(neighbour_headword, '-', ' ')) OR neighbour = '')
