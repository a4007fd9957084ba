-- The spans of the next :sentences sentences of the backlog.
SELECT hash, text, span_start AS start, span_end AS "end"
FROM pg_temp.backlog JOIN wordstill.sentence ON id = sentence_id
WHERE place > :done AND place <= :done::bigint + :sentences
ORDER BY place, span_start, span_end
