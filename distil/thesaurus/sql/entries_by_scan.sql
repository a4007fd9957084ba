-- Store the exact :k nearest neighbours of those of :words that have no entry yet.
INSERT INTO wordstill.thesaurus_entry (build_id, word, neighbours, scores)
SELECT :build, word, neighbours, scores
FROM (
    SELECT * FROM :vectors AS listed
    WHERE word = ANY (:words::text[])
      AND (SELECT true FROM wordstill.thesaurus_entry WHERE build_id = :build AND word = listed.word) IS NULL
    OFFSET 0
) AS target,
LATERAL (
    SELECT array_agg(neighbour ORDER BY rank) AS neighbours, array_agg(score ORDER BY rank) AS scores
    FROM wordstill.search_vectors(:table, space, word, embedding, :k, NULL)
) AS nearest
WHERE neighbours IS NOT NULL
