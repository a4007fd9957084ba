-- Mark the spellings of :space that are in :private.
WITH forms AS (
    UPDATE wordstill.space_alias SET is_private = true
    WHERE space_id = :space AND alias IN (SELECT unnest(:private::text[]))
)
UPDATE wordstill.space_word SET is_private = true
WHERE space_id = :space AND word IN (SELECT unnest(:private::text[]))
