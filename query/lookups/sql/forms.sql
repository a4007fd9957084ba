-- Return the other forms of :words, or of all words. A spelling with an entry of its own is no other word's form.
SELECT word, array_agg(alias ORDER BY alias) AS forms
FROM wordstill.space_alias AS listed
WHERE space_id = :space AND is_listed AND (:words::text[] IS NULL OR word = ANY (:words::text[]))
  AND NOT EXISTS (SELECT FROM wordstill.space_word WHERE space_id = :space AND word = listed.alias OFFSET 0)
GROUP BY word
