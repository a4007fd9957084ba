-- Return a page of the concepts of :space that are :relation to :concept_id or, if that is null, of its top concepts.
-- Imported ones come first, and then the field's best. Each has the number of its own `narrower` concepts.
WITH links AS NOT MATERIALIZED (SELECT * FROM wordstill.concept_links WHERE space = :space), listed AS (
    SELECT * FROM wordstill.concepts WHERE space = :space AND :concept_id::text IS NULL
    AND NOT EXISTS (SELECT FROM links WHERE concept_id = concepts.concept_id AND relation = 'broader')
    UNION ALL
    SELECT linked.* FROM links, LATERAL (SELECT * FROM wordstill.concepts WHERE space = :space AND concept_id = other_id OFFSET 0) AS linked
    WHERE links.concept_id = :concept_id AND relation = :relation
)
SELECT concept_id, label, frequency, is_imported,
       (SELECT count(*) FROM links WHERE concept_id = listed.concept_id AND relation = 'narrower') AS narrower
FROM (SELECT * FROM listed ORDER BY is_imported DESC, score DESC NULLS LAST, label, concept_id LIMIT :n OFFSET :offset) AS listed
