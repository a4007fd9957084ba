-- topic: for each of the word's main topics, its mentions in the documents most about it (Wang 2023, section 3.2.2).
-- prepare: topics
-- param: pool = 2000
-- param: mass = 0.6
-- param: most_topics = 6
--
-- A topic's share is its mean weight over the word's mentions. The main topics are the fewest that reach :mass.
SELECT term_id, chosen.*
FROM unnest(:terms) AS term_id,
LATERAL (
    WITH mention AS MATERIALIZED (
        SELECT sentence_id, ordinary, draw, document.*
        FROM wordstill.sample_mentions(term_id, :seed, :pool, :min_words, :max_words) AS drawn,
        LATERAL (SELECT document_key, weights FROM wordstill.document_topics
                 WHERE document_key = (SELECT document_key FROM wordstill.sentences WHERE sentence_id = drawn.sentence_id)
                 LIMIT 1) AS document
    ), usual AS MATERIALIZED (
        SELECT * FROM mention WHERE ordinary OR NOT EXISTS (SELECT FROM mention WHERE ordinary)
    ), ranked AS (
        SELECT topic, share, row_number() OVER by_share AS place, sum(share) OVER by_share - share AS before
        FROM unnest((SELECT avg(weights)::real[] FROM usual)) WITH ORDINALITY AS mean (share, topic)
        WINDOW by_share AS (ORDER BY share DESC, topic)
    )
    SELECT sentence_id, priority, topic, share
    FROM ranked,
    LATERAL (
        SELECT sentence_id, row_number() OVER (ORDER BY (weights::real[])[topic] DESC, sentence_id) AS priority
        FROM usual ORDER BY priority LIMIT :n
    ) AS best
    WHERE before < :mass::real - 1e-6 AND place <= :most_topics
) AS chosen
