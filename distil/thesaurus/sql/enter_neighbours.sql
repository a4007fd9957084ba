-- Give :words their places in the other words' entries, which keep their :k best.
WITH new AS MATERIALIZED (
    SELECT word, embedding FROM :vectors WHERE word = ANY (:words::text[]) AND l2_norm(embedding) > 0
), near AS (
    SELECT word, found.words, found.scores
    FROM :vectors AS old JOIN wordstill.thesaurus_entry AS entry USING (word),
    LATERAL (
        SELECT array_agg(word) AS words, array_agg(score) AS scores
        FROM (SELECT word, (1 - (embedding <=> old.embedding))::real AS score FROM new OFFSET 0) AS measured
        WHERE score >= coalesce(entry.scores[ :k::integer ], -2)
    ) AS found
    WHERE build_id = :build AND found.words IS NOT NULL
)
UPDATE wordstill.thesaurus_entry AS entry SET (neighbours, scores) = (
    SELECT array_agg(neighbour), array_agg(score) FROM (
        SELECT * FROM unnest(entry.neighbours || near.words, entry.scores || near.scores) AS listed (neighbour, score)
        ORDER BY score DESC, neighbour COLLATE "C" LIMIT :k::integer
    ) AS best
)
FROM near WHERE build_id = :build AND entry.word = near.word
