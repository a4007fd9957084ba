-- random: mentions drawn at random from the sentences of the length band (Wang 2023, section 4.3).
SELECT term_id, sentence_id, draw AS priority
FROM unnest(:terms) AS term_id,
     wordstill.sample_mentions(term_id, :seed, :n, :min_words, :max_words)
