-- Mark the spellings of :space that are in :private, and give :words their uncounted :uses.
WITH forms AS (
    UPDATE wordstill.space_alias SET is_private = true
    WHERE space_id = :space AND alias IN (SELECT unnest(:private::text[]))
)
UPDATE wordstill.space_word AS own
SET is_private = own.is_private OR marked.is_private, uncounted_uses = marked.uses
FROM (
    SELECT word, bool_or(is_private) AS is_private, sum(uses) AS uses
    FROM (SELECT unnest(:private::text[]), true, 0
          UNION ALL
          SELECT unnest(:words::text[]), false, unnest(:uses::bigint[])) AS given (word, is_private, uses)
    GROUP BY word
) AS marked
WHERE space_id = :space AND own.word = marked.word COLLATE "C"
