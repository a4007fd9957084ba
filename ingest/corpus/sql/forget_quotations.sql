-- Delete each imported definition and example whose source is a document of :corpus with a marked sentence.
WITH gone AS (
    SELECT btrim(regexp_replace(unnest(ARRAY[user_id, user_id || ' (' || title || ')']), '\s+', ' ', 'g'))
    FROM wordstill.document JOIN pg_temp.marked ON marked.id = first_sentence_id
)
UPDATE wordstill.imported_concept
SET (definition, definition_source) = (SELECT definition, definition_source WHERE (definition_source IN (TABLE gone)) IS NOT TRUE),
    (example, example_source) = (SELECT example, example_source WHERE (example_source IN (TABLE gone)) IS NOT TRUE)
WHERE space IN (SELECT name FROM wordstill.space WHERE corpus_id = :corpus)
