-- The current documents of each corpus that have a sentence.
CREATE OR REPLACE VIEW wordstill.documents AS
SELECT corpus.name AS corpus, user_id AS document_id, title, folded_title, score,
       document.sentences, first_sentence_id, document.id AS document_key
FROM wordstill.document JOIN wordstill.corpus ON corpus.id = corpus_id
WHERE retired_in IS NULL AND document.sentences > 0;
