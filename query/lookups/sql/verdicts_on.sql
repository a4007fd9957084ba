-- Return the latest verdict on each neighbour of :words, and on each word that is rejected everywhere.
SELECT DISTINCT ON (headword, neighbour_headword)
       headword AS word, neighbour_headword AS neighbour, round(score::numeric, 6)::float8 AS score,
       (SELECT frequency FROM wordstill.space_word WHERE space_id = :space AND word = neighbour_headword) AS frequency,
       relation, is_accepted
FROM wordstill.verdict
WHERE space = :name AND (headword = ANY (:words::text[]) AND neighbour_headword <> headword OR neighbour_headword = '')
ORDER BY headword, neighbour_headword, decided_at DESC
