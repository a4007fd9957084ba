-- Store the entries of those of :words for which the index finds all :k neighbours.
-- `wordstill.search` would do the same, but plans its query again for each word.
INSERT INTO wordstill.thesaurus_entry (build_id, word, neighbours, scores)
SELECT :build, word, neighbours, scores
FROM :vectors AS target,
LATERAL (
    SELECT array_agg(word) AS neighbours, array_agg((1 - distance)::real) AS scores
    FROM (
        SELECT * FROM (
            SELECT word, embedding <=> target.embedding AS distance FROM :vectors
            WHERE word <> target.word ORDER BY distance LIMIT :k
        ) AS found
        WHERE distance <> 'NaN' ORDER BY distance, word
    ) AS ranked
) AS nearest
WHERE word = ANY (:words::text[]) AND cardinality(neighbours) = :k
