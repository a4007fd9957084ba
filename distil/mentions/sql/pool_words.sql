-- A word's vector is its one pooled vector, or the normalised mean of its topics' (Wang 2023, section 3.2.3).
WITH by_topic AS (
    INSERT INTO wordstill.topic_vector (space_id, word, topic, share, embedding)
    SELECT :space, word, topic, share, embedding::halfvec FROM pg_temp.pooled WHERE topic IS NOT NULL
)
INSERT INTO :vectors (word, embedding)
SELECT word, (CASE WHEN has_topics THEN l2_normalize(mean) ELSE mean END)::halfvec
FROM (SELECT word, count(topic) > 0 AS has_topics, avg(embedding ORDER BY topic) AS mean
      FROM pg_temp.pooled GROUP BY word) AS grouped
