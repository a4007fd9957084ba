-- Return where a :word stands in each of the :sentences, in any of the forms that its concordance has.
SELECT sentence.id AS sentence_id, first_token, last_token
FROM wordstill.find_scope(:corpus, :space), wordstill.find_patterns(corpus_id, space_id, :word, false),
     unnest(patterns) AS pattern, wordstill.sentence, wordstill.match_pattern(tokens, pattern)
WHERE sentence.id = ANY (:sentences::bigint[])
