-- Delete the verdicts on :terms in :spaces, with their history, and return a row for each. No lease is kept.
WITH gone (space, term) AS (SELECT * FROM unnest(:spaces::text[], :terms::text[])),
     history AS (DELETE FROM wordstill.verdict_change WHERE (space, word) IN (TABLE gone) OR (space, neighbour) IN (TABLE gone)),
     leases AS (DELETE FROM wordstill.review_lease),
     verdicts AS (DELETE FROM wordstill.verdict WHERE (space, word) IN (TABLE gone) OR (space, neighbour) IN (TABLE gone) RETURNING true),
     across AS (DELETE FROM wordstill.counterpart_verdict WHERE (space, word) IN (TABLE gone) OR (other, neighbour) IN (TABLE gone) RETURNING true)
TABLE verdicts UNION ALL TABLE across
