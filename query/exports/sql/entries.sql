-- Return the :k nearest neighbours of each of :words, in the order in which the words are given.
SELECT word, rank, neighbour, round(score::numeric, 6)::float8 AS score
FROM unnest(:words::text[]) WITH ORDINALITY AS given (word, place), wordstill.neighbours(word, :k, :name)
ORDER BY place, rank
