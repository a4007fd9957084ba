-- List the spellings with a capital, such as GDP and Paris, that the corpus often gives each word of :space.
-- Such a spelling has a tenth of the uses of its folded token, not counting a capital that only opens a sentence.
SELECT word, array_agg(text ORDER BY text) AS spellings
FROM (SELECT folded, text, sum(occurrences) OVER (PARTITION BY folded) AS total,
             occurrences - CASE WHEN substr(text, 2) = substr(folded, 2) THEN openings ELSE 0 END AS uses
      FROM wordstill.token JOIN wordstill.token_count USING (corpus_id)
      WHERE token_id = id AND corpus_id = (SELECT corpus_id FROM wordstill.space WHERE id = :space)) AS written,
     wordstill.find_word(:space, folded) AS word
WHERE text <> folded AND 10 * uses >= total AND word IS NOT NULL
GROUP BY word
