-- The accepted counterparts of each word of :name in :other, or else its best one if that has a confidence of :least.
-- Both are as they were accepted, or else in their usual spelling, and the field's best terms come first.
SELECT pair.word, coalesce(typed.term, own.label, pair.word) AS term,
       coalesce(typed.counterpart, theirs.label, neighbour) AS counterpart,
       round(confidence::numeric, 2)::float8 AS confidence, frequency, CASE WHEN is_accepted THEN 'accept' END AS verdict
FROM wordstill.counterparts AS pair
LEFT JOIN wordstill.counterpart_verdict AS typed USING (space, other, word, neighbour, is_accepted)
LEFT JOIN wordstill.space_word ON space_word.space_id = :space_id AND space_word.word = pair.word
LEFT JOIN wordstill.word_fact AS own ON own.space_id = :space_id AND own.word = pair.word
LEFT JOIN wordstill.word_fact AS theirs ON theirs.space_id = :other_id AND theirs.word = neighbour
WHERE space = :name AND other = :other AND (is_accepted OR rank = 1 AND confidence >= :least)
ORDER BY own.score DESC NULLS LAST, frequency DESC NULLS LAST, pair.word, rank
