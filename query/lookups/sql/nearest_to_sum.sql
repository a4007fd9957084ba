-- Return the :k words nearest by cosine to the sum of the unit vectors of :plus, minus those of :minus.
-- The given words are left out. The scan is exact, so a filter cannot make it miss results as an index could.
-- The sum is in single precision, because half precision would lose digits.
-- Frequent words get their vectors by subqueries: a new space has no planner statistics, so a join would be planned badly.
WITH added AS (
    SELECT sum(l2_normalize(embedding::vector)) AS total FROM unnest(:plus::text[]) AS word JOIN :vectors USING (word)
), taken AS (
    SELECT sum(l2_normalize(embedding::vector)) AS total FROM unnest(:minus::text[]) AS word JOIN :vectors USING (word)
), measured AS MATERIALIZED (
    SELECT word,
           embedding::vector <=> (SELECT coalesce(added.total - taken.total, added.total) FROM added, taken) AS distance
    FROM (
        SELECT word, embedding FROM :vectors WHERE :min_frequency::bigint IS NULL
        UNION ALL
        SELECT word, (SELECT embedding FROM :vectors WHERE word = frequent.word)
        FROM wordstill.space_word AS frequent WHERE space_id = :space AND frequency >= :min_frequency
    ) AS candidate
    WHERE word <> ALL (:plus::text[] || :minus::text[])
      AND (:among::text[] IS NULL OR word = ANY (:among::text[]))
)
SELECT row_number() OVER (ORDER BY distance, word)::integer AS rank, word AS neighbour,
       round((1 - distance)::numeric, 6)::float8 AS score
FROM (SELECT * FROM measured WHERE distance <> 'NaN' ORDER BY distance, word LIMIT :k) AS nearest
ORDER BY rank
