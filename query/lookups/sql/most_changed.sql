-- Return the :n shared words whose first :k neighbours in the two spaces overlap least, the most frequent first on a tie.
-- Only shared words count as neighbours. A word whose stored entry has too few of them is left out,
-- because a short list would look like a change.
-- Every row has the totals. If no word is left, one row of nulls carries them.
-- Words are grouped, not joined: a new space has no planner statistics, so its joins would become nested loops.
WITH shared AS MATERIALIZED (
    SELECT word, min(frequency) AS frequency, min(position) AS position
    FROM wordstill.space_word WHERE space_id IN (:first, :second)
    GROUP BY word
    HAVING count(*) = 2 AND (:min_frequency::bigint IS NULL OR min(frequency) >= :min_frequency)
), size AS MATERIALIZED (
    SELECT count(*) AS shared_words, least(:k::integer, count(*) - 1) AS depth FROM shared
), lists AS MATERIALIZED (
    SELECT word, frequency, position, space_id,
           -- IS TRUE keeps the test a hashed subplan, which is built once.
           ARRAY(SELECT neighbour
                 FROM unnest((SELECT neighbours FROM wordstill.thesaurus_entry AS entry
                              WHERE build_id = build.id AND entry.word = shared.word))
                      WITH ORDINALITY AS listed (neighbour, rank)
                 WHERE (neighbour COLLATE "C" IN (SELECT word FROM shared)) IS TRUE
                 ORDER BY rank LIMIT :k) AS nearest
    FROM shared, wordstill.thesaurus_build AS build
    WHERE space_id IN (:first, :second) AND is_current
), paired AS (
    SELECT word, frequency, position,
           min(nearest) FILTER (WHERE space_id = :first) AS in_first,
           min(nearest) FILTER (WHERE space_id = :second) AS in_second
    FROM lists GROUP BY word, frequency, position
), compared AS (
    SELECT *, ARRAY(SELECT near FROM unnest(in_first) AS near WHERE near <> ALL (in_second)) AS only_first,
           ARRAY(SELECT near FROM unnest(in_second) AS near WHERE near <> ALL (in_first)) AS only_second
    FROM paired
)
SELECT word, round(1 - cardinality(only_first)::numeric / depth, 6)::float8 AS overlap, frequency,
       only_first, only_second, shared_words, count(word) OVER () AS compared_words
FROM size LEFT JOIN compared ON depth > 0 AND least(cardinality(in_first), cardinality(in_second)) >= depth
ORDER BY overlap, frequency DESC NULLS LAST, position, word
LIMIT :n
