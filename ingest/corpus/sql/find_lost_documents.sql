-- The ids of the documents in pg_temp.earlier whose text would leave the corpus: those that the input lacks under
-- any name, and those whose new version has no sentences. A new document that ends as an earlier one did, after
-- as many sentences, is that one under another name and title.
WITH added AS MATERIALIZED (
    SELECT key, sentences, (SELECT hash FROM wordstill.sentence WHERE id = first_sentence_id + sentences - 1) AS ending
    FROM wordstill.document WHERE corpus_id = :corpus AND added_in > :revision AND retired_in IS NULL
), absent AS MATERIALIZED (
    SELECT id, sentences, (SELECT hash FROM wordstill.sentence WHERE id = first_sentence_id + sentences - 1) AS ending
    FROM pg_temp.earlier
    WHERE NOT EXISTS (SELECT FROM pg_temp.seen WHERE seen.key = earlier.key)
      AND NOT EXISTS (SELECT FROM pg_temp.seen WHERE seen.digest = earlier.digest)
)
SELECT user_id FROM pg_temp.earlier
WHERE sentences > 0 AND id IN (
    SELECT id FROM absent LEFT JOIN added USING (sentences, ending) WHERE added.key IS NULL
    UNION ALL
    SELECT id FROM pg_temp.earlier JOIN added USING (key) WHERE added.sentences = 0
)
ORDER BY id
