-- List the spellings of the space :space, called :name, that an engine may cut at a mark. One with only hyphens is
-- listed if it is a headword, and with spaces would lead to an unlike one.
SELECT spelling FROM wordstill.spellings_of(:space, :name), replace(spelling, '-', ' ') AS spaced
WHERE CASE WHEN spelling ~ '[^ a-z0-9_-]' THEN rtrim(spelling, '.') !~ '^[[:punct:]]|[[:punct:]]$'
           WHEN spelling <> spaced AND priority = 1 THEN replace(wordstill.find_word(:space, spaced), '-', ' ') <> spaced END
