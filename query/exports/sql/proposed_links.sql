-- Return the links of a :relation that are proposed for the space :space, called :name, on the concepts' preferred headwords
-- or else labels: the broader links that no one has vouched for, or two concepts, not both imported, with words that mean the :same.
WITH named AS (
    SELECT concept_id, headwords, coalesce(headwords[1], lower(label)) AS word, is_imported FROM wordstill.concepts WHERE space = :name
), member AS (
    SELECT unnest(headwords) AS word, concept_id FROM named
), link AS (
    SELECT concept_id, other_id, relation, confidence FROM wordstill.concept_links
    WHERE :relation = 'broader' AND space = :name AND relation = 'broader' AND confidence < 1
    UNION ALL
    SELECT least(own.concept_id, other.concept_id), greatest(own.concept_id, other.concept_id), 'synonym', confidence
    FROM wordstill.judged_entry JOIN member AS own USING (word)
    CROSS JOIN unnest(neighbours, relations, confidences) AS judged (neighbour, relation, confidence) JOIN member AS other ON other.word = neighbour
    WHERE :relation = 'synonym' AND space_id = :space AND relation = ANY (:same::text[]) AND own.concept_id <> other.concept_id
)
SELECT own.word, other.word AS neighbour, relation, max(confidence) AS confidence
FROM link JOIN named AS own USING (concept_id) JOIN named AS other ON other.concept_id = other_id
WHERE NOT (own.is_imported AND other.is_imported) GROUP BY 1, 2, 3
