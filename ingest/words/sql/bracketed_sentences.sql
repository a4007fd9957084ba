-- Of the next :most sentences after the id :done, return the last id, and those that may define an abbreviation.
-- The server's locale may know no capitals but A to Z, so here a capital is whatever is not plainly something else.
SELECT max(id) AS last, array_agg(id) FILTER (WHERE may_define) AS ids,
       array_agg(text) FILTER (WHERE may_define) AS texts
FROM (
    SELECT id, text, (text LIKE '%(%' OR text LIKE '%（%') AND text COLLATE "C" ~ '(?x)
          [(（] [^()]{1,10} [^ a-z0-9(),.–-] [^()]{0,9} [)）,;]   # A bracket holds an inner capital,
        | [(（] [^ ()0-9] [^ ()]{1,7} [)）,;]                     # or a short word,
        | [^ a-z0-9(),.] [^ ]* [^ a-z0-9(),.] [^ ]* [ ]? [(（]    # or follows two capitals.
        ' AS may_define
    FROM wordstill.sentence
    WHERE id > :done AND id <= (SELECT indexed_to FROM wordstill.corpus WHERE id = :corpus) AND NOT retired
    ORDER BY id LIMIT :most
) AS block
