-- The current sentences, with their documents. The joins are LEFT, so that the planner drops those that no
-- column needs.
CREATE OR REPLACE VIEW wordstill.sentences AS
SELECT corpus.name AS corpus, document.user_id AS document_id, document.title, in_intro, text,
       sentence.id AS sentence_id, (sentence.id - first_sentence_id + 1)::integer AS position,
       sentence.words, hash, tokens, sentence.document_id AS document_key, sentence.kind::text
FROM wordstill.sentence
LEFT JOIN wordstill.document ON document.id = sentence.document_id
LEFT JOIN wordstill.corpus ON corpus.id = document.corpus_id
WHERE NOT retired;
