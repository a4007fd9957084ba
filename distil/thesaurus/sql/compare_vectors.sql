-- Tell how the words of the table :new stand to those of :old, whose thesaurus is :earlier.
-- A word whose vector is the same gets the distance to its last spare neighbour, if its entry can be mended:
-- its spares must be enough for half of its changed neighbours to leave.
WITH changed AS MATERIALIZED (
    SELECT word FROM :old AS earlier FULL JOIN :new AS later USING (word)
    WHERE earlier.embedding IS DISTINCT FROM later.embedding
)
SELECT word, true AS is_changed, NULL AS radius FROM changed
UNION ALL
SELECT word, false, 1 - spare_scores[cardinality(spare_scores)]
FROM wordstill.thesaurus_entry
WHERE build_id = :earlier AND word NOT IN (SELECT word FROM changed)
  AND 2 * cardinality(spare_scores) > (
      SELECT count(*) FILTER (WHERE neighbour COLLATE "C" IN (SELECT word FROM changed))
      FROM (SELECT unnest(neighbours || spare_neighbours) AS neighbour) AS listed)
