-- Return the :k nearest words to :word, as wordstill.neighbours gives them, each with its corpus frequency.
SELECT rank, neighbour, round(score::numeric, 6)::float8 AS score, frequency
FROM wordstill.neighbours(:word, :k, :name)
LEFT JOIN wordstill.space_word ON space_id = :space AND word = neighbour
ORDER BY rank
