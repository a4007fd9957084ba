-- Those of :keys that this command has `seen`, or that :corpus has `stored`, each with the digest of its content.
-- `path_key` is given only where a release stored a path's hash and not the path.
-- OFFSET 0 keeps the planner, which has no statistics on a new corpus, on the indexes.
SELECT wanted.key, seen, digest AS stored, CASE WHEN path IS NULL THEN path_key END AS path_key
FROM unnest(:keys::uuid[]) AS wanted (key)
LEFT JOIN LATERAL (SELECT digest FROM pg_temp.seen WHERE key = wanted.key OFFSET 0) AS now (seen) ON true
LEFT JOIN LATERAL (SELECT digest, path_key, path FROM wordstill.document
                   WHERE corpus_id = :corpus AND key = wanted.key AND retired_in IS NULL OFFSET 0) AS old ON true
WHERE coalesce(seen, digest) IS NOT NULL
