-- List the expansions of each term of the space :space, which is called :name, with their weights.
SELECT word, expansion, weight
FROM (SELECT word FROM wordstill.expansion_entry WHERE space_id = :space
      UNION
      SELECT headword FROM wordstill.verdict WHERE space = :name) AS terms,
     wordstill.expansions_of(:space, word)
ORDER BY word, rank
