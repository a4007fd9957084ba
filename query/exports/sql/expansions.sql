-- List each term of the space :space, which is called :name, with its expansions and their weights.
SELECT word, array_agg(expansion ORDER BY rank) AS expansions, array_agg(weight ORDER BY rank) AS weights
FROM (SELECT word FROM wordstill.expansion_entry WHERE space_id = :space
      UNION
      SELECT headword FROM wordstill.verdict WHERE space = :name) AS terms,
     wordstill.expansions_of(:space, word)
GROUP BY word ORDER BY word
