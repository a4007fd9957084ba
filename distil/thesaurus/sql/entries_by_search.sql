-- Store the :k nearest neighbours of each of :words, with spares up to :kept, searching for one word at a time.
INSERT INTO wordstill.thesaurus_entry (build_id, word, neighbours, scores, spare_neighbours, spare_scores)
SELECT :build, word, words[ 1 : :k::integer ], scores[ 1 : :k::integer ],
       words[ :k::integer + 1 : ], scores[ :k::integer + 1 : ]
FROM :vectors AS target,
LATERAL (
    SELECT array_agg(neighbour ORDER BY rank) AS words, array_agg(score ORDER BY rank) AS scores
    FROM wordstill.search_vectors(:table, space, word, embedding, :kept, :ef_search)
) AS nearest
WHERE word = ANY (:words::text[]) AND words IS NOT NULL
