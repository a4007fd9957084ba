-- Describe the JSON list :pairs in the space :space, called :name. The commoner word comes first, unless the pair is given as
-- `broader`. The field's best terms lead, each with its likeliest parent first. Other pairs follow by the harm to expect:
-- the words' use times the doubt, plus a little so that use orders the pairs of full confidence too.
WITH member AS (SELECT DISTINCT ON (word) word, concept_id, score FROM wordstill.concepts, unnest(headwords) AS word WHERE space = :name)
SELECT terms[1] AS word, terms[2] AS neighbour, coalesce(given.relation, judged.relation) AS relation,
       round(coalesce(given.confidence, judged.confidence)::numeric, 3)::float8 AS confidence, reason,
       (SELECT text FROM wordstill.sentence WHERE id = sentence_id) AS reason_sentence,
       uses[1] AS frequency, uses[2] AS neighbour_frequency,
       (SELECT since FROM wordstill.proposal
        WHERE space_id = :space AND word = least(terms[1], terms[2]) AND neighbour = greatest(terms[1], terms[2])) AS since,
       CASE WHEN own.concept_id = other.concept_id THEN own.concept_id END AS concept_id
FROM jsonb_to_recordset(:pairs) AS given (word text COLLATE "C", neighbour text COLLATE "C", relation text, confidence real)
LEFT JOIN member AS own USING (word) LEFT JOIN member AS other ON other.word = neighbour
CROSS JOIN LATERAL (
    SELECT array_agg(term), array_agg(frequency) FROM (
        SELECT term, frequency FROM unnest(ARRAY[given.word, neighbour]) AS term LEFT JOIN wordstill.space_word ON space_id = :space AND word = term
        ORDER BY (given.relation = 'broader' AND term = neighbour) IS TRUE, frequency DESC NULLS LAST, term) AS both_words
) AS ordered (terms, uses)
LEFT JOIN LATERAL (
    SELECT relations[place] AS relation, confidences[place] AS confidence, sentence_ids[place] AS sentence_id,
           CASE WHEN place IS NOT NULL THEN coalesce(reasons[place], 'vectors') END AS reason
    FROM wordstill.judged_entry, array_position(neighbours, given.neighbour COLLATE "default") AS place
    WHERE space_id = :space AND word = given.word OFFSET 0
) AS judged ON true
ORDER BY CASE given.relation WHEN 'broader' THEN own.score ELSE own.score + other.score END DESC NULLS LAST, given.confidence DESC,
         sqrt(greatest(uses[1], 1)::float8 * greatest(uses[2], 1)) * (1 - coalesce(judged.confidence, 0) + 0.01) DESC, 1, 2
