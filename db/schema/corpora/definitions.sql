-- The terms of definition lists, each with the first sentence of its definition. Several terms may share one.
CREATE OR REPLACE VIEW wordstill.definitions AS
SELECT corpus.name AS corpus, document.user_id AS document_id, term.text AS term,
       definition.text AS definition, definition.id AS sentence_id
FROM wordstill.sentence AS term
JOIN wordstill.document ON document.id = term.document_id
JOIN wordstill.corpus ON corpus.id = document.corpus_id,
LATERAL (
    SELECT id, text FROM wordstill.sentence
    WHERE id > term.id AND id < first_sentence_id + document.sentences AND kind <> 'term'
    ORDER BY id LIMIT 1
) AS definition
WHERE term.kind = 'term' AND NOT term.retired;
