-- Return the entry of :word that the verdicts make of some :neighbours and their :scores, less what the filters stop.
SELECT rank, neighbour, round(coalesce((:scores::float8[])[place], score)::numeric, 6)::float8 AS score, frequency,
       relation, CASE WHEN is_accepted IS NOT NULL THEN 1::float8 END AS confidence
FROM wordstill.verdicts_on(:name, :word, :neighbours)
CROSS JOIN wordstill.apply_verdicts(array_fill(:word::text, ARRAY[cardinality(:neighbours) + 1]), :neighbours, NULL, verdicts)
LEFT JOIN wordstill.space_word AS listed ON space_id = :space AND listed.word = neighbour COLLATE "C"
WHERE (:among::text[] IS NULL OR neighbour = ANY (:among::text[]))
  AND (:min_frequency::bigint IS NULL OR frequency >= :min_frequency)
  AND (:relations::text[] IS NULL OR relation = ANY (:relations::text[]))
ORDER BY rank
