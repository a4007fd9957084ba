-- Each corpus's tokens, as written and as folded.
CREATE OR REPLACE VIEW wordstill.tokens AS
SELECT corpus.name AS corpus, token.id AS token_id, text AS token, folded, token.kind
FROM wordstill.token JOIN wordstill.corpus ON corpus.id = corpus_id;
