-- Return the :k words most strongly associated with a term by PMI.
-- PMI is computed on each call and not stored, so that a read-only role can run this.
SELECT rank, partner AS collocate, round(pmi::numeric, 5)::float8 AS pmi, cardinality(sentence_ids) AS shared
FROM wordstill.compute_pmi(:corpus, :term, :forms, :floor, :sample, :k)
ORDER BY rank
