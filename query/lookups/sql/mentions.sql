-- Return a random sample, fixed by :seed, of :n sentences of any length that contain a term.
SELECT text AS sentence, coalesce(nullif(title, ''), document_id) AS source, document_id, sentences.in_intro,
       sentence_id, kind
FROM wordstill.sample_forms(:corpus, :term, :forms, :seed, :n, 0, 32767, true)
JOIN wordstill.sentences USING (sentence_id)
ORDER BY draw
