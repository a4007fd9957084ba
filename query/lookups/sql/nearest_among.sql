-- Return the first :k of the :depth nearest words to :word that pass the filters.
-- A null filter lets every word pass.
SELECT row_number() OVER (ORDER BY rank)::integer AS rank, neighbour, round(score::numeric, 6)::float8 AS score
FROM wordstill.neighbours(:word, :depth, :name) AS near
LEFT JOIN wordstill.space_word ON space_id = :space AND word = neighbour COLLATE "C"
WHERE (:among::text[] IS NULL OR neighbour = ANY (:among::text[]))
  AND (:min_frequency::bigint IS NULL OR frequency >= :min_frequency)
ORDER BY near.rank
LIMIT :k
