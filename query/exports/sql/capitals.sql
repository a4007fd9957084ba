-- List the spellings with a capital, such as GDP and Paris, that the corpus often gives each word of :space.
-- Such a spelling has a tenth of the uses of its folded token, not counting a capital that only opens a sentence.
SELECT word, array_agg(DISTINCT text ORDER BY text) AS spellings
FROM (
    SELECT text, coalesce(own.word, wordstill.find_word(:space, folded)) AS word
    FROM (SELECT folded, text, sum(occurrences) OVER (PARTITION BY folded) AS total,
                 occurrences - CASE WHEN substr(text, 2) = substr(folded, 2) THEN openings ELSE 0 END AS uses
          FROM wordstill.token JOIN wordstill.token_count USING (corpus_id)
          WHERE token_id = id AND corpus_id = (SELECT corpus_id FROM wordstill.space WHERE id = :space)) AS written
    JOIN (SELECT word AS spelling, word FROM wordstill.space_word WHERE space_id = :space
          UNION SELECT alias, NULL FROM wordstill.space_alias WHERE space_id = :space) AS own ON spelling = folded
    WHERE text <> folded AND 10 * uses >= total
) AS found
GROUP BY word
