-- List the aligned words in :space. A word's frequency comes from the first input that gives one.
WITH listed AS (
    INSERT INTO wordstill.space_word (space_id, word, frequency, position, is_support)
    SELECT DISTINCT ON (aligned.word) :space, aligned.word, frequency, place,
           bool_and(is_support) OVER (PARTITION BY aligned.word)
    FROM pg_temp.aligned
    JOIN wordstill.space_word AS parent ON parent.space_id = parent_id AND parent.word = spelling
    ORDER BY aligned.word, frequency IS NULL, input
)
INSERT INTO wordstill.space_alias (space_id, alias, word, is_listed)
SELECT DISTINCT ON (alias) :space, alias, aligned.word, is_listed
FROM pg_temp.aligned
JOIN wordstill.space_alias AS parent ON parent.space_id = parent_id AND parent.word = spelling
WHERE alias <> aligned.word
ORDER BY alias, input, place
ON CONFLICT DO NOTHING
