-- List the words of :space with their other forms. A spelling with an entry of its own is no other word's form.
SELECT word, ARRAY(
    SELECT alias FROM wordstill.space_alias AS listed
    WHERE space_id = :space AND is_listed AND listed.word = own.word
      AND NOT EXISTS (SELECT FROM wordstill.space_word WHERE space_id = :space AND word = listed.alias OFFSET 0)
) AS forms
FROM wordstill.space_word AS own WHERE space_id = :space
