-- Return the stems and the vectors of up to :most passages from the search index of :space, chosen at random from
-- the documents that have one of :stems.
SELECT stems[starts[first_sentence]:coalesce(starts[last_sentence + 1] - 1, cardinality(stems))] AS stems,
       halfvec_send(embedding) AS sent
FROM (SELECT * FROM wordstill.passage
      WHERE encoder_id = :encoder AND document_id IN (
          SELECT unnest(best_documents) FROM wordstill.indexed_stem WHERE id = ANY (:stems::integer[]))
      ORDER BY hash, document_id LIMIT :most) AS chosen
CROSS JOIN LATERAL (SELECT * FROM wordstill.indexed_document
                    WHERE space_id = :space AND document_id = chosen.document_id LIMIT 1) AS own
