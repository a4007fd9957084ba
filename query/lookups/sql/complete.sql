-- Return the :k most frequent words of the space :space that start with :prefix, as it is or folded, and are not private.
SELECT word
FROM (SELECT :prefix::text UNION
      SELECT wordstill.fold(:prefix, language, rules) FROM wordstill.space WHERE id = :space) AS typed (text),
     LATERAL (SELECT * FROM wordstill.space_word WHERE space_id = :space AND NOT is_private
              AND word >= text COLLATE "C" AND word < text || chr(1114111) COLLATE "C") AS starting
ORDER BY word <> text COLLATE "C", frequency DESC NULLS LAST, position, word LIMIT :k
