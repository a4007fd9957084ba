-- Return the first :k neighbours of each of :words, in the order in which the words are given.
-- They come from the stored thesaurus or, unless :is_stored, from a search.
SELECT given.word, entry.*
FROM unnest(:words::text[]) WITH ORDINALITY AS given (word, place), LATERAL (
    SELECT array_agg(neighbour ORDER BY rank) AS neighbours, array_agg(round(score::numeric, 6)::float8 ORDER BY rank) AS scores
    FROM (
        (SELECT rank, neighbour, score FROM wordstill.thesaurus
         WHERE :is_stored AND space = :name AND word = given.word COLLATE "C" AND rank <= :k OFFSET 0)
        UNION ALL
        SELECT * FROM wordstill.neighbours(given.word, :k, :name) WHERE NOT :is_stored
    ) AS near
) AS entry
WHERE neighbours IS NOT NULL
ORDER BY place
