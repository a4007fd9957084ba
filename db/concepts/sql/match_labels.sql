-- Find the words of :space that the labels of its imported thesaurus stand for. A preferred label has position 1.
INSERT INTO wordstill.imported_word (space_id, word, concept_id, position)
SELECT :space, word, id, min(position)
FROM wordstill.imported_concept, unnest(label || alternatives) WITH ORDINALITY AS given (spelling, position),
     wordstill.find_word(:space, spelling) AS word
WHERE space = :name AND word IS NOT NULL GROUP BY word, id
