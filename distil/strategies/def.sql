-- def: one sentence, made of the word's primary definition (Wang 2023, section 4.3).
-- prepare: definitions
-- param: dictionary = any
--
-- That is its first sense as a noun, or else its first sense, in the last dictionary ingested that has it.
-- An entry in the word's ordinary case comes first: Japan the country, but duck the bird.
SELECT term_id, first_sentence_id AS sentence_id, 1 AS priority
FROM wordstill.terms,
LATERAL (
    SELECT first_sentence_id
    FROM wordstill.documents JOIN wordstill.corpora USING (corpus)
    WHERE folded_title = term AND kind = 'definitions' AND :dictionary::text IN ('any', corpus)
      AND language = (SELECT language FROM wordstill.corpora WHERE corpus = :corpus)
    ORDER BY ingested_at DESC,
             forms @> jsonb_build_array(jsonb_build_object('fit', 'ordinary', 'tokens', string_to_array(title, ' '))) DESC,
             score DESC, first_sentence_id
    LIMIT 1
) AS entry
WHERE term_id = ANY (:terms)
