-- Give :words their places in the other words' entries, which keep their :k best and as many spares as before.
WITH new AS MATERIALIZED (
    SELECT word, embedding FROM :vectors WHERE word = ANY (:words::text[]) AND l2_norm(embedding) > 0
), near AS (
    SELECT word, found.words, found.scores
    FROM :vectors AS old JOIN wordstill.thesaurus_entry AS entry USING (word),
    LATERAL (
        SELECT array_agg(word) AS words, array_agg(score) AS scores
        FROM (SELECT word, (1 - (embedding <=> old.embedding))::real AS score FROM new OFFSET 0) AS measured
        WHERE score >= coalesce(spare_scores[cardinality(spare_scores)], entry.scores[ :k::integer ], -2)
    ) AS found
    WHERE build_id = :build AND found.words IS NOT NULL
)
UPDATE wordstill.thesaurus_entry AS entry SET (neighbours, scores, spare_neighbours, spare_scores) = (
    SELECT words[ 1 : :k::integer ], scores[ 1 : :k::integer ],
           words[ :k::integer + 1 : :k::integer + cardinality(spare_scores) ],
           scores[ :k::integer + 1 : :k::integer + cardinality(spare_scores) ]
    FROM (
        SELECT array_agg(neighbour) AS words, array_agg(score) AS scores FROM (
            SELECT * FROM unnest(entry.neighbours || spare_neighbours || near.words,
                                 entry.scores || spare_scores || near.scores) AS listed (neighbour, score)
            ORDER BY score DESC, neighbour COLLATE "C"
        ) AS ranked
    ) AS best
)
FROM near WHERE build_id = :build AND entry.word = near.word
