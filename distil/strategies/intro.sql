-- intro: random mentions from the text before the first heading of any document (Wang 2023, section 4.3).
-- param: pool = 2000
SELECT term_id, sentence_id, draw AS priority
FROM unnest(:terms) AS term_id,
LATERAL (
    SELECT sentence_id, draw FROM wordstill.sample_mentions(term_id, :seed, :pool, :min_words, :max_words)
    WHERE in_intro ORDER BY draw LIMIT :n
) AS mention
