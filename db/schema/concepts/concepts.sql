-- Each space's concepts. An imported one has its own labels and notes, and the corpus's notes where it has none.
-- An empty note was removed on purpose. A sentence is shown only while its document is current.
CREATE OR REPLACE VIEW wordstill.concepts AS
WITH cited AS NOT MATERIALIZED (
    SELECT sentence_id, text, document_id || coalesce(' (' || nullif(nullif(title, ''), document_id) || ')', '') AS source
    FROM wordstill.sentences
), listed AS NOT MATERIALIZED (
    SELECT space_id, id, labels, headwords, frequency, score, definition_id, example_id FROM wordstill.concept
    UNION ALL  -- Those that the corpus never uses.
    SELECT space.id, imported.id, '{}', '{}', 0, NULL, NULL, NULL
    FROM wordstill.space JOIN wordstill.imported_concept AS imported ON imported.space = name
    WHERE NOT EXISTS (SELECT FROM wordstill.concept WHERE space_id = space.id AND id = imported.id)
)
SELECT name AS space, listed.id AS concept_id, coalesce(imported.label, labels[1]) AS label,
       CASE WHEN imported.id IS NULL THEN labels[2:] ELSE imported.alternatives || labels END AS alternatives,
       nullif(coalesce(imported.definition, defining.text), '') AS definition,
       nullif(coalesce(imported.example, showing.text), '') AS example, CASE headwords WHEN '{}' THEN 0 ELSE frequency END AS frequency,
       headwords, score, imported.id IS NOT NULL AS is_imported,
       coalesce(defining.source, definition_source) AS definition_source, coalesce(showing.source, example_source) AS example_source,
       defining.sentence_id AS definition_sentence_id, showing.sentence_id AS example_sentence_id
FROM wordstill.space JOIN listed ON space_id = space.id
LEFT JOIN wordstill.imported_concept AS imported ON imported.space = name AND imported.id = listed.id
LEFT JOIN cited AS defining ON defining.sentence_id = definition_id AND imported.definition IS NULL
LEFT JOIN cited AS showing ON showing.sentence_id = example_id AND imported.example IS NULL
WHERE published_at IS NOT NULL AND (name, listed.id) NOT IN (SELECT space, unnest(deleted_ids) FROM wordstill.imported_thesaurus);
