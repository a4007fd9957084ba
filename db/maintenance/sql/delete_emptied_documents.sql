-- Delete the retired documents that have no sentence left, and the successions of a corpus with no retired
-- document.
WITH gone AS (
    DELETE FROM wordstill.document
    WHERE retired_in <= (SELECT revision FROM wordstill.corpus WHERE id = corpus_id)
      AND NOT EXISTS (SELECT FROM wordstill.sentence
                      WHERE id >= first_sentence_id AND id < first_sentence_id + sentences OFFSET 0)
    RETURNING id
)
DELETE FROM wordstill.document_topic WHERE document_id IN (TABLE gone);
DELETE FROM wordstill.succession
WHERE corpus_id NOT IN (SELECT corpus_id FROM wordstill.document WHERE retired_in IS NOT NULL)
