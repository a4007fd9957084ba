-- Return the relation of :neighbour to :word in the entry, and where any sentence that shows it is from.
SELECT relation, confidence, sentence_id, coalesce(nullif(title, ''), document_id) AS source
FROM wordstill.thesaurus LEFT JOIN wordstill.sentences ON sentence_id = (
    SELECT sentence_ids[array_position(neighbours, :neighbour)] FROM wordstill.judged_entry
    WHERE space_id = :space_id AND word = :word)
WHERE space = :space AND word = :word AND neighbour = :neighbour
