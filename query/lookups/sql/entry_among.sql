-- Return the first :k neighbours in the thesaurus entry of :word that pass the filters.
-- A null filter lets every word pass.
SELECT rank, neighbour, round(score::numeric, 6)::float8 AS score, frequency,
       relation, round(confidence::numeric, 3)::float8 AS confidence
FROM wordstill.thesaurus
LEFT JOIN wordstill.space_word AS listed ON space_id = :space AND listed.word = neighbour COLLATE "C"
WHERE space = :name AND thesaurus.word = :word
  AND (:among::text[] IS NULL OR neighbour = ANY (:among::text[]))
  AND (:min_frequency::bigint IS NULL OR frequency >= :min_frequency)
  AND (:relations::text[] IS NULL OR relation = ANY (:relations::text[]))
ORDER BY rank
LIMIT :k
