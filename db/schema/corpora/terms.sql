-- The words and phrases that runs have asked for, in each corpus's current revision.
CREATE OR REPLACE VIEW wordstill.terms AS
SELECT corpus.name AS corpus, term.id AS term_id, text AS term, frequency, forms
FROM wordstill.term JOIN wordstill.corpus ON corpus.id = corpus_id AND corpus.revision = term.revision;
