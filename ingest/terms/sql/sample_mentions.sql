-- For each term in :forms, return its first :n mentions, less the first :skip. `term` counts from 0.
-- All terms draw from the same place in the corpus's random order, so they tend to draw the same sentences.
SELECT term - 1 AS term, sentence_id, first_token - 1 AS start, last_token AS end,
       (SELECT text FROM wordstill.sentence WHERE id = sentence_id) AS sentence
FROM unnest(:forms::jsonb[]) WITH ORDINALITY AS listed (forms, term),
     wordstill.sample_forms(:corpus, '', forms, 0, :n, 0, 32767, true)
WHERE draw > :skip
ORDER BY term, draw
