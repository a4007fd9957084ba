-- Move a batch of new token vectors to their table. One that is there already gives way to a more precise one.
-- All writers insert in one order, so that they cannot deadlock.
INSERT INTO wordstill.token_vector AS stored
SELECT * FROM pg_temp.encoded ORDER BY encoder_id, sentence_hash, span_start, span_end
ON CONFLICT (encoder_id, sentence_hash, span_start, span_end)
DO UPDATE SET embedding = excluded.embedding, precision_bits = excluded.precision_bits
WHERE stored.precision_bits < excluded.precision_bits
