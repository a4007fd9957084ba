-- What each action said of each pair, in the order of `action`. A withdrawal has no `verdict`.
CREATE OR REPLACE VIEW wordstill.verdict_history AS
SELECT space, action, word, nullif(neighbour, '') AS neighbour,
       CASE is_accepted WHEN true THEN 'accept' WHEN false THEN 'reject' END AS verdict,
       relation, decided_at, decided_by, undone_at
FROM wordstill.verdict_change;
