-- For each of :documents, in that order, the tokens of its sentences as `array_send` writes them.
SELECT (SELECT array_agg(array_send(tokens)) FROM wordstill.sentence
        WHERE id BETWEEN first_sentence_id AND first_sentence_id + document.sentences - 1) AS sentences
FROM unnest(:documents::bigint[]) WITH ORDINALITY AS wanted (id, place) JOIN wordstill.document USING (id)
ORDER BY place
