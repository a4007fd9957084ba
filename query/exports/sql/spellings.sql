-- List the words of :space and, if :aliases, their other spellings, in the order in which `find_terms` prefers them.
-- A single word is listed without its accents and hyphens too, if a text finds it so.
WITH stored AS (SELECT * FROM wordstill.spellings_of(:space, NULL) WHERE spelling = headword OR :aliases)
SELECT spelling, headword, spelling <> wordstill.fold(spelling) AS is_cased, priority FROM stored
UNION ALL
SELECT key, headword, true, 3 FROM stored
WHERE CASE WHEN key <> spelling AND spelling NOT LIKE '% %' THEN
    headword IN (SELECT term FROM wordstill.find_terms(:space, ARRAY[key]) WHERE is_nearest) END
ORDER BY is_cased, priority, spelling
