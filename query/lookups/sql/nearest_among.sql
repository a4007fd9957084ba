-- Return the first :k of the stored nearest words to :word that pass the filters.
-- A null filter lets every word pass.
SELECT row_number() OVER (ORDER BY place)::integer AS rank, neighbour, round(score::numeric, 6)::float8 AS score, frequency
FROM wordstill.thesaurus_build AS build
JOIN wordstill.thesaurus_entry AS entry ON build_id = build.id AND entry.word = :word
CROSS JOIN unnest(neighbours, scores) WITH ORDINALITY AS near (neighbour, score, place)
JOIN wordstill.space_word AS listed ON listed.space_id = :space AND listed.word = neighbour COLLATE "C"
WHERE build.space_id = :space AND is_current
  AND (:among::text[] IS NULL OR neighbour = ANY (:among::text[]))
  AND (:min_frequency::bigint IS NULL OR frequency >= :min_frequency)
ORDER BY place
LIMIT :k
