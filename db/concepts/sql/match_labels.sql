-- Find the words of :space that the labels of its imported thesaurus stand for. A preferred label has position 1.
-- One of our :ids that comes back renamed keeps its preferred word, in :words, unless another label stands for that.
WITH matched AS (
    SELECT word, id, min(position) AS position
    FROM wordstill.imported_concept, unnest(label || alternatives) WITH ORDINALITY AS given (spelling, position),
         wordstill.find_word(:space, spelling) AS word
    WHERE space = :name AND word IS NOT NULL GROUP BY word, id
)
INSERT INTO wordstill.imported_word (space_id, word, concept_id, position)
SELECT :space, * FROM matched
UNION ALL
SELECT space_id, word, id, 0 FROM unnest(:ids::text[], :words::text[]) AS earlier (id, word)
JOIN wordstill.imported_concept USING (id) JOIN wordstill.space_word USING (word)
WHERE space = :name AND space_id = :space AND word NOT IN (SELECT word FROM matched)
