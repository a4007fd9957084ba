-- Each document's weights over the topics.
CREATE OR REPLACE VIEW wordstill.document_topics AS
SELECT corpus.name AS corpus, user_id AS document_id, title, weights, document_topic.document_id AS document_key
FROM wordstill.document_topic
LEFT JOIN wordstill.document ON document.id = document_topic.document_id
LEFT JOIN wordstill.corpus ON corpus.id = corpus_id;
