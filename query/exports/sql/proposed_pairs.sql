-- Describe each pair of :words and :neighbours in the space :space: its words' frequencies, its judging, and since when
-- it has been proposed.
SELECT given.word, given.neighbour, judged.relation, round(judged.confidence::numeric, 3)::float8 AS confidence, judged.reason,
       (SELECT text FROM wordstill.sentence WHERE id = sentence_id) AS reason_sentence,
       (SELECT frequency FROM wordstill.space_word WHERE space_id = :space AND word = given.word) AS frequency,
       (SELECT frequency FROM wordstill.space_word WHERE space_id = :space AND word = given.neighbour) AS neighbour_frequency,
       (SELECT since FROM wordstill.proposal
        WHERE space_id = :space AND word = least(given.word, given.neighbour) AND neighbour = greatest(given.word, given.neighbour)) AS since
FROM (SELECT word COLLATE "C", neighbour COLLATE "C" FROM unnest(:words::text[], :neighbours::text[]) AS listed (word, neighbour)) AS given
LEFT JOIN LATERAL (
    SELECT relations[place] AS relation, confidences[place] AS confidence, reasons[place] AS reason,
           sentence_ids[place] AS sentence_id
    FROM wordstill.judged_entry, array_position(neighbours, given.neighbour COLLATE "default") AS place
    WHERE space_id = :space AND word = given.word OFFSET 0
) AS judged ON true
