-- Of the next :most sentences after the id :done, return the last id, and those that may define an abbreviation:
-- they have a short word that opens a bracket, or two capitals just before one.
SELECT max(id) AS last, array_agg(id) FILTER (WHERE may_define) AS ids,
       array_agg(text) FILTER (WHERE may_define) AS texts
FROM (
    SELECT id, text,
           CASE WHEN strpos(text, '(') > 0 OR strpos(text, '（') > 0
                THEN text ~ '[(（][^ ()]{1,10}( [^ ()]{1,8})?[)）,;]|[^ a-z][^ ]*[^ a-z0-9.,]s? ?[(（]' END AS may_define
    FROM wordstill.sentence
    WHERE id > :done AND id <= (SELECT indexed_to FROM wordstill.corpus WHERE id = :corpus) AND NOT retired
    ORDER BY id LIMIT :most
) AS block
