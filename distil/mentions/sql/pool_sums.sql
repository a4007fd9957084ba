-- The mean of each group, summed in single precision and in a fixed order; with :unit, at length 1.
INSERT INTO pg_temp.pooled
SELECT word, topic, share, CASE WHEN :unit THEN l2_normalize(mean) ELSE mean END
FROM (SELECT word COLLATE "C", topic, max(share) AS share, avg(embedding::vector ORDER BY rank) AS mean
      FROM wordstill.tokens_of(:space) GROUP BY 1, topic) AS grouped
