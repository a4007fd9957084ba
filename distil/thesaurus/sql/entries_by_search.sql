-- Store the :k nearest neighbours of each of :words, searching for them one word at a time.
INSERT INTO wordstill.thesaurus_entry (build_id, word, neighbours, scores)
SELECT :build, word, neighbours, scores
FROM :vectors AS target,
LATERAL (
    SELECT array_agg(neighbour ORDER BY rank) AS neighbours, array_agg(score ORDER BY rank) AS scores
    FROM wordstill.search_vectors(:table, space, word, embedding, :k, :ef_search)
) AS nearest
WHERE word = ANY (:words::text[]) AND neighbours IS NOT NULL
