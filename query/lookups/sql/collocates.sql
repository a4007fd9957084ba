-- A term's strongest partners by PMI. It is computed afresh, so that a read-only role can ask.
SELECT rank, partner AS collocate, round(pmi::numeric, 5)::float8 AS pmi, cardinality(sentence_ids) AS shared
FROM wordstill.compute_pmi(:corpus, :term, :forms, :floor, :cap, :k)
ORDER BY rank
