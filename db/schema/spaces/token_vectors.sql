-- The selected mentions that were encoded, each with its vector.
CREATE OR REPLACE VIEW wordstill.token_vectors AS
SELECT space.name AS space, word, rank, coalesce(sentence.text, prompt) AS sentence, span_start, span_end,
       topic, embedding
FROM wordstill.space
JOIN wordstill.selection ON space_id = space.id
JOIN wordstill.token_vector USING (encoder_id, sentence_hash, span_start, span_end)
LEFT JOIN wordstill.sentence ON sentence.id = sentence_id
WHERE published_at IS NOT NULL;
