-- The mentions that were selected for each word of a space.
CREATE OR REPLACE VIEW wordstill.selections AS
SELECT space.name AS space, word, rank, coalesce(sentence.text, prompt) AS sentence, span_start, span_end,
       document.user_id AS document_id, document.title, strategy, padding, topic, sentence_id
FROM wordstill.space
JOIN wordstill.selection ON space_id = space.id
LEFT JOIN wordstill.sentence ON sentence.id = sentence_id
LEFT JOIN wordstill.document ON document.id = sentence.document_id
WHERE published_at IS NOT NULL;
