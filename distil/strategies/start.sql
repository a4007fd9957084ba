-- start: random mentions whose first word is the word's plural (Wang 2023, section 4.3).
SELECT term_id, sentence_id, draw AS priority, 1 AS first_token
FROM unnest(:terms) AS term_id,
     wordstill.sample_plural_openings(term_id, :seed, :n, :min_words, :max_words)
