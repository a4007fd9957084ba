-- Merge the inputs' neighbour lists of :words, each cut to :depth. An absent neighbour adds nothing, a list of
-- equal scores scales to 1, and ties go alphabetically.
WITH listed AS (
    SELECT head.word, other.word AS neighbour, rank, score::float8,
           min(score) OVER list AS lowest, max(score) OVER list AS highest
    FROM pg_temp.aligned AS head
    JOIN wordstill.thesaurus_build AS build ON build.space_id = head.parent_id AND is_current
    CROSS JOIN LATERAL (
        SELECT neighbours[1:(:depth)] AS neighbours, scores[1:(:depth)] AS scores
        FROM wordstill.thesaurus_entry WHERE build_id = build.id AND word = head.spelling OFFSET 0
    ) AS entry
    CROSS JOIN unnest(neighbours, scores) WITH ORDINALITY AS ranked (spelling, score, rank)
    CROSS JOIN LATERAL (
        SELECT word FROM pg_temp.aligned WHERE input = head.input AND spelling = ranked.spelling COLLATE "C" LIMIT 1
    ) AS other
    WHERE head.word = ANY (:words::text[])
    WINDOW list AS (PARTITION BY head.word, head.input)
), summed AS (
    -- Rounded, so that the order of a sum cannot break a tie.
    SELECT word, neighbour, round(1e12 * sum(CASE :method::text
        WHEN 'borda' THEN :depth - rank + 1
        WHEN 'rrf' THEN 1 / (60 + rank::float8)
        WHEN 'combsum' THEN coalesce((score - lowest) / nullif(highest::float8 - lowest, 0), 1)
    END)) / 1e12 AS score
    FROM listed WHERE neighbour <> word GROUP BY word, neighbour
)
INSERT INTO wordstill.thesaurus_entry (build_id, word, neighbours, scores)
SELECT :build, word, (array_agg(neighbour ORDER BY score DESC, neighbour))[1:(:depth)],
       (array_agg(score::real ORDER BY score DESC, neighbour))[1:(:depth)]
FROM summed GROUP BY word
