-- Return a row for each topic vector of :word, with the :k words whose own topic vectors are nearest to it
-- and the word's most typical mentions in that topic.
SELECT own.topic, round(share::numeric, 4)::float8 AS share, topic_words[:6] AS topic_words,
       ARRAY(SELECT word FROM wordstill.topic_vectors AS other WHERE space = :name AND word <> :word
             GROUP BY word ORDER BY min(other.embedding <=> own.embedding), word LIMIT :k) AS neighbours,
       examples[1] ->> 'sentence' AS example, examples
FROM wordstill.topic_vectors AS own, LATERAL (SELECT ARRAY(
    SELECT (SELECT jsonb_build_object('sentence', sentence, 'start', span_start, 'end', span_end, 'sentence_id', sentence_id,
                                      'source', coalesce(nullif(title, ''), document_id))
            FROM wordstill.selections WHERE space = :name AND word = :word AND rank = token.rank)
    FROM wordstill.token_vectors AS token
    WHERE space = :name AND word = :word AND token.topic = own.topic
    ORDER BY token.embedding <=> avg(token.embedding) OVER (), rank LIMIT 2
) OFFSET 0) AS typical (examples)
WHERE space = :name AND word = :word
ORDER BY own.share DESC, own.topic
