-- List the stems of the search index of :space that should have a vector and have none, with their commonest
-- spellings. Only the :most commonest get one, and no stop word.
SELECT id, spelling, wordstill.idf(documents, (SELECT documents FROM wordstill.search_index WHERE space_id = :space)) AS idf
FROM (SELECT id, documents, headword FROM wordstill.indexed_stem WHERE space_id = :space AND NOT is_stop_word
      ORDER BY documents DESC, stem LIMIT :most) AS common
JOIN (SELECT DISTINCT ON (stem_id) stem_id AS id, spelling FROM wordstill.indexed_word WHERE space_id = :space
      ORDER BY stem_id, documents DESC, key) AS commonest USING (id)
WHERE headword IS NULL ORDER BY id
