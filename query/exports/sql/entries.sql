-- Return the :k nearest neighbours of each of :words, in the order in which the words are given.
-- They come from the thesaurus :build or, if that is null, from a search.
SELECT given.word, entry.*
FROM unnest(:words::text[]) WITH ORDINALITY AS given (word, place), LATERAL (
    SELECT array_agg(neighbour ORDER BY rank) AS neighbours, array_agg(round(score::numeric, 6)::float8 ORDER BY rank) AS scores
    FROM (
        SELECT rank, neighbour, score
        FROM wordstill.thesaurus_entry, unnest(neighbours[1 : :k], scores[1 : :k]) WITH ORDINALITY AS listed (neighbour, score, rank)
        WHERE build_id = :build AND word = given.word COLLATE "C"
        UNION ALL
        SELECT * FROM wordstill.neighbours(given.word, :k, :name) WHERE :build::integer IS NULL
    ) AS near
) AS entry
WHERE neighbours IS NOT NULL
ORDER BY place
