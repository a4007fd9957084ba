-- The concepts of :space with their links: all with :is_all, and else those that were imported or accepted.
SELECT concept_id AS id, label, alternatives, definition, example, definition_source, example_source,
       coalesce(broader, '{}') AS broader, coalesce(related, '{}') AS related
FROM wordstill.concepts LEFT JOIN (
    SELECT concept_id, array_agg(other_id) FILTER (WHERE relation = 'broader') AS broader,
           array_agg(other_id) FILTER (WHERE relation = 'related') AS related
    FROM wordstill.concept_links WHERE space = :space AND relation <> 'contrast' AND (:is_all OR confidence = 1) GROUP BY 1
) AS linked USING (concept_id)
WHERE space = :space AND (:is_all OR is_imported OR linked.concept_id IS NOT NULL) ORDER BY lower(label), concept_id
