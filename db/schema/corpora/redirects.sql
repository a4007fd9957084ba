-- Wikipedia's redirects: each title, and the title that it leads to.
CREATE OR REPLACE VIEW wordstill.redirects AS
SELECT corpus.name AS corpus, title, folded_title, target
FROM wordstill.redirect JOIN wordstill.corpus ON corpus.id = corpus_id;
