-- The first :k concepts of the space :name, or those that :word names, with the labels of the concepts that they are linked to.
WITH own AS (
    SELECT * FROM wordstill.concepts WHERE space = :name
), linked AS (
    SELECT link.concept_id, relation, array_agg(label ORDER BY confidence DESC, label) AS labels
    FROM wordstill.concept_links AS link JOIN own ON own.concept_id = other_id WHERE link.space = :name GROUP BY 1, 2
)
SELECT own.*, coalesce(links -> 'broader', '[]') AS broader, coalesce(links -> 'narrower', '[]') AS narrower,
       coalesce(links -> 'related', '[]') AS related, coalesce(links -> 'contrast', '[]') AS contrast
FROM own LEFT JOIN (SELECT concept_id, jsonb_object_agg(relation, labels) AS links FROM linked GROUP BY 1) AS by_id USING (concept_id)
WHERE :word::text IS NULL OR concept_id = :word OR (SELECT wordstill.word_of(:word, :name)) = ANY (headwords)
   OR wordstill.fold(:word) IN (SELECT wordstill.fold(unnest(label || alternatives)))
ORDER BY score DESC NULLS LAST, label LIMIT :k
