-- The sampled sentences of each stored sense, the best examples first.
CREATE OR REPLACE VIEW wordstill.sense_mentions AS
SELECT space, word, sense, sentence_id, rank, sentence.text AS sentence, span_start, span_end,
       document.user_id AS document_id, document.title
FROM wordstill.sense_mention
JOIN wordstill.sentence ON sentence.id = sentence_id AND NOT retired
JOIN wordstill.document ON document.id = sentence.document_id;
