-- The words of each topic, in each corpus's current topic model.
CREATE OR REPLACE VIEW wordstill.topics AS
SELECT corpus.name AS corpus, topic, topic.words
FROM wordstill.corpus
JOIN wordstill.topic_model ON corpus_id = corpus.id AND is_current
JOIN wordstill.topic ON topic_model_id = topic_model.id;
