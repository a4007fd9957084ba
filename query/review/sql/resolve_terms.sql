-- Return each of :terms as the space :space would store it, with the headword that a verdict on it is about.
SELECT term, headword, CASE term WHEN headword THEN term ELSE wordstill.fold(term, language, rules) END AS spelling,
       term = '' OR wordstill.find_word(id, headword) IS NOT NULL AS is_known, replace(headword, '-', ' ') AS key
FROM wordstill.space, unnest(:terms::text[]) AS term, wordstill.verdict_headword(id, term) AS headword WHERE id = :space
