-- Mark the spellings of :space that are in :private.
WITH forms AS (
    UPDATE wordstill.space_alias SET is_private = true
    WHERE space_id = :space AND alias = ANY (:private::text[])
)
UPDATE wordstill.space_word SET is_private = true
WHERE space_id = :space AND word = ANY (:private::text[])
