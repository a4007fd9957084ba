-- shared: sentences that serve several words at once, so that an unmasked encoding needs fewer passes.
-- scope: vocabulary
-- param: pool = 100
SELECT term_id, sentence_id, turn AS priority
FROM wordstill.share_sentences(:terms, :seed, :n, :pool, :min_words, :max_words)
