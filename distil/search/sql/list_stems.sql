-- List the stems of the search index of :space that should have a vector and have none, with their commonest
-- spellings. Only the :most commonest get one, and no stop word.
SELECT id, wordstill.idf(documents, (SELECT documents FROM wordstill.search_index WHERE space_id = :space)) AS idf,
       (SELECT spelling FROM wordstill.indexed_word WHERE stem_id = common.id ORDER BY documents DESC, key LIMIT 1)
FROM (SELECT id, documents, headword FROM wordstill.indexed_stem WHERE space_id = :space AND NOT is_stop_word
      ORDER BY documents DESC, stem LIMIT :most) AS common
WHERE headword IS NULL ORDER BY id
