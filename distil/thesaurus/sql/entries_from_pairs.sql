-- Store the entries of those of :words that have :k neighbours within their radius, with spares up to :kept.
INSERT INTO wordstill.thesaurus_entry (build_id, word, neighbours, scores, spare_neighbours, spare_scores)
SELECT :build, word, words[ 1 : :k::integer ], scores[ 1 : :k::integer ],
       words[ :k::integer + 1 : ], scores[ :k::integer + 1 : ]
FROM :cells AS own, LATERAL (
    SELECT array_agg(neighbour) AS words, array_agg(score) AS scores
    FROM (
        SELECT * FROM (SELECT unnest(neighbours) AS neighbour, unnest(scores) AS score FROM :pairs WHERE place = own.ctid) AS found
        ORDER BY score DESC, neighbour COLLATE "C" LIMIT :kept::integer
    ) AS ranked
) AS best
WHERE word = ANY (:words::text[]) AND cardinality(words) >= :k::integer
