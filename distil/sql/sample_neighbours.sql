-- The :k nearest neighbours of a fixed sample of words, to compare an indexed search with an exact one.
SELECT word, neighbour
FROM (SELECT * FROM :vectors ORDER BY hashtextextended(word, 0) LIMIT :sample) AS target,
     wordstill.search(:table, space, word, embedding, :k, :ef_search)
