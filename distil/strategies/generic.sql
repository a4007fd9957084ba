-- generic: the word's GenericsKB sentences, the most confident first (Wang 2023, section 4.3).
-- prepare: generics
SELECT term_id, first_sentence_id AS sentence_id, -score AS priority
FROM wordstill.terms
JOIN wordstill.documents ON folded_title = term
WHERE term_id = ANY (:terms)
  AND documents.corpus IN (SELECT corpus FROM wordstill.corpora WHERE kind = 'generics')
