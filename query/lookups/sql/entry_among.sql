-- Return the first :k neighbours in the stored thesaurus entry of :word that pass the filters.
-- A null filter lets every word pass. With :by_cosine, they come in the order of their scores.
SELECT row_number() OVER (ORDER BY CASE WHEN :by_cosine THEN score END DESC, rank)::integer AS rank, neighbour,
       round(score::numeric, 6)::float8 AS score, frequency
FROM wordstill.thesaurus
JOIN wordstill.space_word AS listed ON space_id = :space AND listed.word = neighbour COLLATE "C"
WHERE space = :name AND thesaurus.word = :word
  AND (:among::text[] IS NULL OR neighbour = ANY (:among::text[]))
  AND (:min_frequency::bigint IS NULL OR frequency >= :min_frequency)
ORDER BY 1
LIMIT :k
