-- Returns, for each of the :results whose document is in the corpus and its index, the sentence that is its snippet.
SELECT result.document_id, (SELECT min(id) FROM wordstill.sentence
                            WHERE id BETWEEN first_sentence_id AND first_sentence_id + sentences - 1
                              AND text = snippet) AS sentence_id
FROM jsonb_to_recordset(:results) AS result (document_id text, snippet text)
JOIN wordstill.indexed_document AS indexed ON indexed.user_id = result.document_id
CROSS JOIN wordstill.current_version(indexed.document_id)
WHERE space_id = (SELECT space_id FROM wordstill.find_index(:corpus))
