-- Return the first :k neighbours of each of :words in the stored thesaurus, as arrays.
-- The LIMIT spares the view the ordering of the later ones.
SELECT given.word, entry.*
FROM unnest(:words::text[]) WITH ORDINALITY AS given (word, place), LATERAL (
    SELECT array_agg(neighbour) AS neighbours, array_agg(round(score::numeric, 6)::float8) AS scores,
           array_agg(relation) AS relations, array_agg(round(confidence::numeric, 3)::float8) AS confidences
    FROM (SELECT * FROM (SELECT * FROM wordstill.thesaurus WHERE space = :name AND word = given.word COLLATE "C" AND rank <= :k
                         LIMIT :k) AS first ORDER BY rank) AS in_order
) AS entry
ORDER BY place
