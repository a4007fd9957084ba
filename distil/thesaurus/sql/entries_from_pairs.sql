-- Store the entries of those of :words that have :k neighbours within their radius, with spares up to :kept.
-- A word that was not searched keeps its neighbours in the thesaurus :earlier, other than the :changed.
INSERT INTO wordstill.thesaurus_entry (build_id, word, neighbours, scores, spare_neighbours, spare_scores)
SELECT :build, word, words[ 1 : :k::integer ], scores[ 1 : :k::integer ],
       words[ :k::integer + 1 : ], scores[ :k::integer + 1 : ]
FROM :cells AS own, LATERAL (
    SELECT array_agg(neighbour) AS words, array_agg(score) AS scores
    FROM (
        SELECT * FROM (
            SELECT * FROM (
                SELECT unnest(neighbours || spare_neighbours) AS neighbour, unnest(scores || spare_scores) AS score
                FROM wordstill.thesaurus_entry
                WHERE build_id = :earlier::integer AND word = own.word AND NOT own.is_searched
            ) AS carried
            WHERE neighbour <> ALL (:changed::text[])
            UNION ALL
            SELECT unnest(neighbours), unnest(scores) FROM :pairs WHERE place = own.ctid
        ) AS candidate
        ORDER BY score DESC, neighbour COLLATE "C" LIMIT :kept::integer
    ) AS ranked
) AS best
WHERE word = ANY (:words::text[]) AND cardinality(words) >= :k::integer
