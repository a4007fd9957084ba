-- List the words and forms that are private in any of :inputs. A word is given as :space spells it.
SELECT coalesce(wordstill.find_word(:space, word), word) AS spelling
FROM (SELECT DISTINCT word FROM wordstill.space_word WHERE space_id = ANY (:inputs::integer[]) AND is_private) AS own
UNION
SELECT alias FROM wordstill.space_alias WHERE space_id = ANY (:inputs::integer[]) AND is_private
