-- The users' verdicts. A word that is rejected in every pair has no `neighbour`.
CREATE OR REPLACE VIEW wordstill.verdicts AS
SELECT space, word, nullif(neighbour, '') AS neighbour,
       CASE WHEN is_accepted THEN 'accept' ELSE 'reject' END AS verdict, relation, decided_at, decided_by
FROM wordstill.verdict;
