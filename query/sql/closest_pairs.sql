-- For each of :neighbours, its mention and the mention of :word whose token vectors are closest.
-- Two different sentences show more than one that holds both words, so they come first.
WITH own AS MATERIALIZED (SELECT * FROM wordstill.token_vectors WHERE space = :name AND word = :word)
SELECT neighbour, pair.*
FROM unnest(:neighbours::text[]) AS neighbour,
LATERAL (
    SELECT own.sentence, other.sentence AS neighbour_sentence
    FROM own, wordstill.token_vectors AS other
    WHERE other.space = :name AND other.word = neighbour
    ORDER BY own.sentence = other.sentence, own.embedding <=> other.embedding, own.rank, other.rank
    LIMIT 1
) AS pair
