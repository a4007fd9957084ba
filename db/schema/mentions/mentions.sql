-- Each sentence of each token, from the mention index. It does not call `posted`, which would need rights on
-- the tables themselves.
CREATE OR REPLACE VIEW wordstill.mentions AS
SELECT corpus.name AS corpus, token.folded AS word, token.text AS token, sentence.id AS sentence_id,
       sentence.text AS sentence
FROM wordstill.corpus
JOIN wordstill.token ON token.corpus_id = corpus.id
CROSS JOIN unnest(ARRAY[token.id, -1 - token.id / 32]) AS wanted (key)
JOIN wordstill.posting ON posting.corpus_id = corpus.id AND posting.key = wanted.key
JOIN unnest(entries) AS entry ON posting.key > 0 OR entry >> 24 = token.id % 32
JOIN wordstill.sentence ON sentence.id = (block << 24) + (entry & 16777215)
WHERE NOT retired;
