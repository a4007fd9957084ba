-- Return the first :k neighbours of each of :words in the stored thesaurus.
SELECT given.word, entry.*
FROM unnest(:words::text[]) AS given (word), LATERAL (
    SELECT rank, neighbour, round(score::numeric, 6)::float8 AS score, relation, round(confidence::numeric, 3)::float8 AS confidence
    FROM wordstill.thesaurus WHERE space = :name AND word = given.word COLLATE "C" AND rank <= :k ORDER BY rank
) AS entry
