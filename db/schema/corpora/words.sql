-- Each corpus's words, with their plurals and counts.
CREATE OR REPLACE VIEW wordstill.words AS
SELECT corpus.name AS corpus, text AS word, frequency, word.sentences, is_content, plurals
FROM wordstill.word JOIN wordstill.corpus ON corpus.id = corpus_id
WHERE is_lexical;
