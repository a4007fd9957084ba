-- List the counted sentences that leave the corpus after :revision. Return NULL if all must be counted anew: if many
-- leave, or if an earlier release made the counts.
WITH departed AS (
    SELECT first_sentence_id, sentences FROM wordstill.document
    WHERE corpus_id = :corpus AND retired_in > :revision AND added_in <= :revision
)
SELECT CASE
    WHEN NOT needs_recount AND (SELECT coalesce(sum(sentences), 0) FROM departed) <= least(sentences / 4, 1000000)
     AND (SELECT named IS NOT NULL FROM wordstill.token_count WHERE corpus_id = :corpus LIMIT 1)
    THEN ARRAY(SELECT generate_series(first_sentence_id, first_sentence_id + departed.sentences - 1) FROM departed)
END AS leaving
FROM wordstill.corpus WHERE id = :corpus
