-- The spans of the next :sentences sentences of the backlog.
SELECT sentence_hash AS hash, coalesce(prompt, (SELECT text FROM wordstill.sentence WHERE id = sentence_id)) AS text,
       span_start AS start, span_end AS "end", encoders
FROM pg_temp.backlog
WHERE place > :done AND place <= :done::bigint + :sentences
ORDER BY place, span_start, span_end
