-- The concepts of :space to hand over, with their links. Beside an imported thesaurus, a concept or link of ours is
-- listed only once a reviewer has accepted it, or with :unreviewed.
WITH wanted AS (
    SELECT :unreviewed OR NOT EXISTS (SELECT FROM wordstill.imported_thesaurus WHERE space = :space) AS is_all
), linked AS (
    SELECT concept_id, array_agg(other_id ORDER BY other_id) FILTER (WHERE relation = 'broader') AS broader,
           array_agg(other_id ORDER BY other_id) FILTER (WHERE relation = 'related') AS related
    FROM wordstill.concept_links, wanted WHERE space = :space AND relation <> 'contrast' AND (is_all OR confidence = 1)
    GROUP BY concept_id
)
SELECT concept_id AS id, label, alternatives, definition, example, definition_source, example_source,
       coalesce(broader, '{}') AS broader, coalesce(related, '{}') AS related
FROM wordstill.concepts LEFT JOIN linked USING (concept_id), wanted
WHERE space = :space AND (is_all OR is_imported OR linked.concept_id IS NOT NULL)
ORDER BY lower(label), concept_id
