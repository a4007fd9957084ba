-- For each pair of :word and :neighbour, return how to store it, its headwords in the space :space, and the latest verdict
-- on those. A term is stored folded, unless the space has it just as it is.
SELECT spelt.word, spelt.neighbour, own.*, latest.verdict, latest.relation,
       EXISTS (SELECT FROM wordstill.verdict AS same
               WHERE same.space = space.name AND (same.word, same.neighbour) = (spelt.word, spelt.neighbour) OFFSET 0) AS is_stored
FROM wordstill.space
CROSS JOIN unnest(:word::text[], :neighbour::text[]) WITH ORDINALITY AS given (word, neighbour, place)
CROSS JOIN LATERAL (
    SELECT coalesce(wordstill.find_word(id, given.word), wordstill.fold(given.word, language, rules)) COLLATE "C",
           coalesce(wordstill.find_word(id, nullif(given.neighbour, '')), wordstill.fold(given.neighbour, language, rules)) COLLATE "C"
    OFFSET 0
) AS own (headword, neighbour_headword)
CROSS JOIN LATERAL (
    SELECT CASE given.word WHEN headword THEN headword ELSE wordstill.fold(given.word, language, rules) END,
           CASE given.neighbour WHEN neighbour_headword THEN neighbour_headword ELSE wordstill.fold(given.neighbour, language, rules) END
) AS spelt (word, neighbour)
LEFT JOIN LATERAL (
    SELECT CASE WHEN is_accepted THEN 'accept' ELSE 'reject' END AS verdict, relation FROM wordstill.verdict AS stored
    WHERE stored.space = space.name AND (stored.headword, stored.neighbour_headword) = (own.headword, own.neighbour_headword)
    ORDER BY decided_at DESC LIMIT 1
) AS latest ON true
WHERE id = :space
ORDER BY place
