-- Count the pairs of headwords that have a verdict in :name, and list the verdicts that are newer than :since, oldest
-- first. With :word, take only its pairs, and the words that are rejected everywhere.
SELECT count(DISTINCT (headword, neighbour_headword)) AS total,
       coalesce(jsonb_agg(jsonb_build_object(
           'word', word, 'neighbour', nullif(neighbour, ''), 'relation', relation, 'decided_at', decided_at,
           'verdict', CASE WHEN is_accepted THEN 'accept' ELSE 'reject' END,
           'headword', headword, 'neighbour_headword', nullif(neighbour_headword, '')
       ) ORDER BY decided_at, word, neighbour) FILTER (WHERE decided_at > coalesce(:since::timestamptz, '-infinity')), '[]') AS verdicts
FROM wordstill.verdict
WHERE space = :name AND (:word::text IS NULL OR :word IN (headword, neighbour_headword) OR neighbour = '')
