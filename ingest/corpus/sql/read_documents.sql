-- For each of :documents, in that order, the tokens of its sentences as `array_send` writes them, less each header.
SELECT (SELECT string_agg(substr(array_send(tokens), 21), '') FROM wordstill.sentence
        WHERE id BETWEEN first_sentence_id AND first_sentence_id + document.sentences - 1) AS tokens
FROM unnest(:documents::bigint[]) WITH ORDINALITY AS wanted (id, place) JOIN wordstill.document USING (id)
ORDER BY place
