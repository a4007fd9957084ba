-- Return each of :terms as the space :space folds it, with the headword that a verdict on it is about.
SELECT term, wordstill.fold(term, language, rules) AS folded, wordstill.verdict_headword(id, term) AS headword,
       term = '' OR wordstill.find_word(id, term) IS NOT NULL AS is_known
FROM wordstill.space, unnest(:terms::text[]) AS term WHERE id = :space
