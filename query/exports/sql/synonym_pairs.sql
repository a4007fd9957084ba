-- Pair each word with those of its first :max_rank neighbours that reach a minimum score.
-- If :mutual, the word must also be such a neighbour of the other.
-- Scores differ in scale between spaces, so without :min_score the minimum is the median of the words' best scores.
-- Neighbours come from the thesaurus :build or, if that is null, from a search.
WITH entry AS (
    SELECT word, neighbours, scores FROM wordstill.thesaurus_entry WHERE build_id = :build
    UNION ALL
    SELECT word, array_agg(neighbour ORDER BY rank), array_agg(score ORDER BY rank)
    FROM wordstill.space_word, wordstill.neighbours(word, :max_rank, :name)
    WHERE space_id = :space AND :build::integer IS NULL
    GROUP BY word
), near AS MATERIALIZED (
    SELECT word, neighbour COLLATE "C", rank, score
    FROM entry, LATERAL (
        SELECT neighbour, score, row_number() OVER (ORDER BY place) AS rank
        FROM unnest(neighbours, scores) WITH ORDINALITY AS listed (neighbour, score, place)
        -- A whole vocabulary has many terms such as "table row", which a search for "row" finds anyway.
        WHERE NOT ((SELECT is_reordered FROM wordstill.space WHERE id = :space)
                   AND (wordstill.is_built_round(word, neighbour) OR wordstill.is_built_round(neighbour, word)))
        ORDER BY place LIMIT :max_rank
    ) AS first
), least_score AS (
    SELECT coalesce(:min_score::real, percentile_disc(0.5) WITHIN GROUP (ORDER BY score)) AS floor
    FROM near WHERE rank = 1
), close AS (
    SELECT word, neighbour, floor FROM near, least_score WHERE score >= floor
)
SELECT word, neighbour, floor FROM close WHERE NOT :mutual
UNION ALL
-- A mutual pair occurs once in each direction. Counting finds it without a join, which might be planned badly.
SELECT word, neighbour, floor
FROM (SELECT *, count(*) OVER (PARTITION BY least(word, neighbour), greatest(word, neighbour)) AS ways FROM close) AS counted
WHERE :mutual AND ways = 2
