-- Find the words of :space that the labels of its imported thesaurus stand for. A preferred label has position 1.
-- One of our :ids that comes back renamed keeps the first of its :words, unless another label stands for that.
WITH matched AS (
    SELECT word, id, min(position) AS position
    FROM wordstill.imported_concept, unnest(coalesce(spellings, label || alternatives)) WITH ORDINALITY AS given (spelling, position),
         wordstill.find_word(:space, spelling) AS word
    WHERE space = :name AND word IS NOT NULL GROUP BY word, id
)
INSERT INTO wordstill.imported_word SELECT :space, * FROM matched
UNION ALL
SELECT :space, word, id, 0 FROM wordstill.imported_concept JOIN (
    SELECT DISTINCT ON (id) * FROM unnest(:ids::text[], :words::text[]) WITH ORDINALITY AS own (id, word, place) ORDER BY id, place
) AS earlier USING (id)
WHERE space = :name AND word NOT IN (SELECT word FROM matched) AND wordstill.find_word(:space, word) = word
