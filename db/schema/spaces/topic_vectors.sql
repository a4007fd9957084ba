-- Each word's vector for each of its topics.
CREATE OR REPLACE VIEW wordstill.topic_vectors AS
SELECT space.name AS space, word, topic_vector.topic, share, topic.words AS topic_words, embedding
FROM wordstill.space
JOIN wordstill.topic_vector ON space_id = space.id
LEFT JOIN wordstill.topic ON topic.topic_model_id = space.topic_model_id AND topic.topic = topic_vector.topic
WHERE published_at IS NOT NULL;
