-- Return the :k current documents of :space's index whose best passage is nearest to :vector, by exact cosine.
SELECT own.user_id FROM wordstill.indexed_document AS own JOIN wordstill.passage USING (document_id)
JOIN wordstill.document ON id = document_id AND retired_in IS NULL
WHERE space_id = :space AND encoder_id = (SELECT encoder_id FROM wordstill.space WHERE id = :space)
  AND 0 <> ANY (:vector::real[])  -- A text that the model cannot read is near nothing.
GROUP BY own.user_id ORDER BY min(embedding::vector <=> :vector::real[]::vector), own.user_id DESC LIMIT :k
