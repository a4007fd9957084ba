-- Delete each :note of an imported thesaurus whose :source is a document of :corpus with a marked sentence.
UPDATE wordstill.imported_concept SET :note = NULL, :source = NULL
FROM wordstill.space AS own JOIN wordstill.document USING (corpus_id) JOIN pg_temp.marked ON marked.id = first_sentence_id
WHERE corpus_id = :corpus AND name = space AND starts_with(:source || ' (', user_id || ' (')
