-- Take the :stale words out of the entries, and give :words their places in them. An entry with its spares lists
-- all the words down to its last score, so no other word need be measured.
WITH new AS MATERIALIZED (
    SELECT word, embedding FROM :vectors WHERE word = ANY (:words::text[]) AND l2_norm(embedding) > 0
), stale AS MATERIALIZED (
    SELECT unnest(:stale::text[]) AS word
), near AS (
    SELECT word, found.words, found.scores
    FROM :vectors AS old JOIN wordstill.thesaurus_entry AS entry USING (word),
    LATERAL (
        SELECT array_agg(word) AS words, array_agg(score) AS scores
        FROM (SELECT word, (1 - (embedding <=> old.embedding))::real AS score FROM new OFFSET 0) AS measured
        WHERE score >= coalesce(spare_scores[cardinality(spare_scores)], entry.scores[ :k::integer ], -2)
    ) AS found
    WHERE build_id = :build AND (found.words IS NOT NULL OR cardinality(:stale::text[]) > 0 AND EXISTS (
        SELECT FROM (SELECT unnest(neighbours || spare_neighbours) AS neighbour) AS listed WHERE (neighbour IN (TABLE stale)) IS TRUE))
)
UPDATE wordstill.thesaurus_entry AS entry SET (neighbours, scores, spare_neighbours, spare_scores) = (
    SELECT coalesce(words[ 1 : :k::integer ], '{}'), coalesce(scores[ 1 : :k::integer ], '{}'),
           words[ :k::integer + 1 : :kept::integer ], scores[ :k::integer + 1 : :kept::integer ]
    FROM (
        SELECT array_agg(neighbour) AS words, array_agg(score) AS scores FROM (
            SELECT * FROM (
                SELECT * FROM (SELECT unnest(entry.neighbours || spare_neighbours) AS neighbour, unnest(entry.scores || spare_scores) AS score) AS listed
                WHERE neighbour NOT IN (TABLE stale)
                UNION ALL SELECT unnest(near.words) COLLATE "default", unnest(near.scores)
            ) AS candidate
            ORDER BY score DESC, neighbour COLLATE "C"
        ) AS ranked
    ) AS best
)
FROM near WHERE build_id = :build AND entry.word = near.word
