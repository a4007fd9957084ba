-- List the words. A content word is all letters, has two or more, and is no stop word.
-- One Chinese character is enough, and two hiragana are not: they are particles and endings.
SELECT word_id AS id, (frequency + coalesce(plural_frequency, 0))::bigint AS frequency, sentences,
       kind IN ('word', 'code') AS is_lexical,
       kind = 'word' AND right(folded, 1) <> '''' AND folded <> ALL (:stop_words::text[]) AND NOT is_overshadowed
       AND CASE WHEN length(folded) > 2 THEN true
                WHEN length(folded) = 2 THEN folded !~ '^[\u3041-\u309f]+$'
                ELSE folded ~ '[\u3400-\u9fff\U00020000-\U0003ffff]' END AS is_content,
       folded AS text, plurals
FROM pg_temp.spelling
JOIN pg_temp.word_sentences ON id = word_id
LEFT JOIN (
    SELECT word_id, sum(frequency) AS plural_frequency, array_agg(folded ORDER BY folded) AS plurals
    FROM pg_temp.spelling WHERE is_plural GROUP BY word_id
) AS plural USING (word_id)
WHERE NOT is_plural
