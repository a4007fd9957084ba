-- List the words whose forms, or the privacy of those, differ between :space and :draft.
SELECT DISTINCT word FROM (
    SELECT space_id, word, word AS spelling, is_private, true AS is_listed FROM wordstill.space_word
    UNION ALL
    SELECT space_id, word, alias, is_private, is_listed FROM wordstill.space_alias
) AS spelt
WHERE space_id IN (:space, :draft) GROUP BY word, spelling, is_private, is_listed HAVING count(*) = 1
