-- Return the frequency and all the spellings of each of a space's :words, in order. NaN stands for unknown.
SELECT coalesce(frequency::real, 'NaN') AS frequency, word || coalesce(aliases, '{}') AS spellings
FROM unnest(:words::text[]) WITH ORDINALITY AS given (word, place)
LEFT JOIN (SELECT word, frequency FROM wordstill.space_word WHERE space_id = :space) AS own USING (word)
LEFT JOIN (SELECT word, array_agg(alias) AS aliases FROM wordstill.space_alias
           WHERE space_id = :space GROUP BY word) AS others USING (word)
ORDER BY place
