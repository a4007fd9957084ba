-- List the accepted pairs of :name that have a word which is rejected in every pair, where :action gave just one of the two.
-- If it accepted the pair, that word is `refused_for`. A join would be quadratic just after a large load.
WITH own AS (SELECT decided_at FROM wordstill.verdict_change WHERE space = :name AND action = :action LIMIT 1)
SELECT word, neighbour, 'accept' AS verdict, relation, decided_by, CASE decided_at WHEN (TABLE own) THEN either END AS refused_for
FROM wordstill.verdict, unnest(ARRAY[headword, neighbour_headword]) AS either
WHERE space = :name AND is_accepted AND (replace(either, '-', ' '), decided_at = (TABLE own)) IN (
    SELECT replace(headword, '-', ' '), decided_at <> (TABLE own) FROM wordstill.verdict WHERE space = :name AND neighbour = '') IS TRUE AND EXISTS (TABLE own)
