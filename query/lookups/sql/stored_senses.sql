-- Return a row for each stored sense of :word, with :k neighbours and its best examples.
SELECT sense AS topic, round(share::numeric, 4)::float8 AS share, NULL AS topic_words, neighbours[1 : (:k)::integer] AS neighbours,
       examples[1] ->> 'sentence' AS example, examples, round(share_low::numeric, 4)::float8 AS share_low,
       round(share_high::numeric, 4)::float8 AS share_high, mentions, collocates
FROM wordstill.senses AS own, LATERAL (SELECT ARRAY(
    SELECT jsonb_build_object('sentence', sentence, 'start', span_start, 'end', span_end, 'sentence_id', sentence_id,
                              'source', coalesce(nullif(title, ''), document_id))
    FROM wordstill.sense_mentions WHERE space = :name AND word = :word AND sense = own.sense ORDER BY rank LIMIT 2
) OFFSET 0) AS typical (examples)
WHERE space = :name AND word = :word
ORDER BY sense
