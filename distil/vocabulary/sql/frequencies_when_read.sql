-- Return each word's frequency when its mentions were read, unless one of those has since been retired.
SELECT word, coalesce(frequency_when_read, frequency) AS frequency FROM wordstill.space_word
WHERE space_id = :space AND word NOT IN (
    SELECT word FROM wordstill.selection
    WHERE space_id = :space AND (SELECT retired FROM wordstill.sentence WHERE id = sentence_id))
