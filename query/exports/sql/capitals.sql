-- Describe each folded token that the corpus of :space sometimes writes with a capital. Its `spellings` have a tenth
-- of its uses, not counting a capital that opens a sentence. Its `long_forms` are what it is judged to be short for.
SELECT folded, wordstill.find_word(:space, folded) AS word,
       coalesce(array_agg(text ORDER BY text) FILTER (
           WHERE text <> folded AND 10 * (occurrences - openings * (NOT in_capitals)::integer) >= total), '{}') AS spellings,
       2 * sum(occurrences) FILTER (WHERE in_capitals) < total AS is_seldom_in_capitals,
       ARRAY(SELECT neighbour FROM wordstill.judged_entry, unnest(neighbours, relations) AS judged (neighbour, relation)
             WHERE space_id = :space AND word = folded AND relation = 'abbreviation'
               AND length(neighbour) > length(word)) AS long_forms
FROM (SELECT folded, text, occurrences, openings, substr(text, 2) <> substr(folded, 2) AS in_capitals,
             sum(occurrences) OVER (PARTITION BY folded) AS total
      FROM wordstill.token JOIN wordstill.token_count USING (corpus_id)
      WHERE token_id = id AND corpus_id = (SELECT corpus_id FROM wordstill.space WHERE id = :space)) AS written
GROUP BY folded, total HAVING bool_or(text <> folded)
