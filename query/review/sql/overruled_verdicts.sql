-- List the accepted pairs of :name that have a word which is rejected in every pair, where :action gave just one of the two.
-- If it accepted the pair, that word is `refused_for`.
SELECT pair.word, pair.neighbour, 'accept' AS verdict, pair.relation, pair.decided_by,
       CASE pair.decided_at WHEN own.decided_at THEN lone.headword END AS refused_for
FROM (SELECT decided_at FROM wordstill.verdict_change WHERE space = :name AND action = :action LIMIT 1) AS own,
     wordstill.verdict AS pair, unnest(ARRAY[pair.headword, pair.neighbour_headword]) AS either
JOIN wordstill.verdict AS lone ON lone.space = :name AND lone.headword = either AND lone.neighbour_headword = ''
WHERE pair.space = :name AND pair.is_accepted AND (own.decided_at = pair.decided_at) <> (own.decided_at = lone.decided_at)
