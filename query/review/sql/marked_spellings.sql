-- List the spellings of the space :space, called :name, that an engine may cut at a mark. One with only hyphens is
-- listed if it is a headword or an inflection, and with spaces would lead to an unlike headword.
SELECT spelling FROM wordstill.spellings_of(:space, :name), replace(spelling, '-', ' ') AS spaced
WHERE CASE WHEN spelling ~ '[^ a-z0-9_-]' THEN rtrim(spelling, '.') !~ '^[[:punct:]]|[[:punct:]]$'
           WHEN spelling <> spaced AND (priority = 1 OR key <> wordstill.search_key(headword))
           THEN replace(wordstill.find_word(:space, spaced), '-', ' ') <> replace(headword, '-', ' ') END
