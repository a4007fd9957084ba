-- Describe each pair of :words and :neighbours in the space :space, with the commoner word first. They are ordered by the
-- harm to expect: the words' use times the doubt, plus a little so that use orders the pairs of full confidence too.
SELECT terms[1] AS word, terms[2] AS neighbour, relation, confidence, reason,
       (SELECT text FROM wordstill.sentence WHERE id = sentence_id) AS reason_sentence,
       uses[1] AS frequency, uses[2] AS neighbour_frequency,
       (SELECT since FROM wordstill.proposal
        WHERE space_id = :space AND word = least(terms[1], terms[2]) AND neighbour = greatest(terms[1], terms[2])) AS since
FROM unnest(:words::text[] COLLATE "C", :neighbours::text[] COLLATE "C") AS given (word, neighbour)
CROSS JOIN LATERAL (
    SELECT array_agg(term ORDER BY frequency DESC NULLS LAST, term), array_agg(frequency ORDER BY frequency DESC NULLS LAST)
    FROM unnest(ARRAY[given.word, given.neighbour]) AS term LEFT JOIN wordstill.space_word AS own ON space_id = :space AND own.word = term
) AS ordered (terms, uses)
LEFT JOIN LATERAL (
    SELECT relations[place] AS relation, round(confidences[place]::numeric, 3)::float8 AS confidence, reasons[place] AS reason,
           sentence_ids[place] AS sentence_id
    FROM wordstill.judged_entry, array_position(neighbours, given.neighbour COLLATE "default") AS place
    WHERE space_id = :space AND word = given.word OFFSET 0
) AS judged ON true
ORDER BY sqrt(greatest(uses[1], 1)::float8 * greatest(uses[2], 1)) * (1 - coalesce(confidence, 0) + 0.01) DESC, 1, 2
