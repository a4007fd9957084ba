-- Return the current documents of :corpus, those of them that the search index of :space lacks, those that it has
-- and the corpus has lost, and how many more changes it takes before it is fitted anew.
SELECT coalesce(array_agg(id ORDER BY id) FILTER (WHERE id IS NOT NULL), '{}') AS current,
       coalesce(array_agg(id ORDER BY id) FILTER (WHERE document_id IS NULL), '{}') AS new,
       coalesce(array_agg(document_id) FILTER (WHERE id IS NULL), '{}') AS departed,
       (SELECT changes_left FROM wordstill.search_index WHERE space_id = :space) AS changes_left
FROM (SELECT document.id FROM wordstill.document JOIN wordstill.corpus ON corpus.id = corpus_id
      WHERE corpus_id = :corpus AND retired_in IS NULL AND added_in <= revision AND document.sentences > 0) AS live
FULL JOIN (SELECT document_id FROM wordstill.indexed_document WHERE space_id = :space) AS indexed ON document_id = id
