-- List in `pg_temp.waiting` the passages of :documents that :encoder has not encoded. A passage has
-- whole sentences and about :words words, and its document's title leads its text. One that
-- a :departed document had takes that vector instead.
DROP TABLE IF EXISTS pg_temp.waiting;
CREATE TEMP TABLE waiting AS
WITH placed AS (
    SELECT document.id, title, text, (sentence.id - first_sentence_id + 1)::integer AS position,
           least(sum(words) OVER so_far - words / 2, sum(words) OVER whole - :words / 2) / :words AS part
    FROM wordstill.document
    JOIN wordstill.sentence ON sentence.id BETWEEN first_sentence_id AND first_sentence_id + sentences - 1
    WHERE document.id = ANY (:documents::bigint[])
    WINDOW whole AS (PARTITION BY document.id), so_far AS (whole ORDER BY sentence.id)
), cut AS (
    SELECT id, min(position) AS first_sentence, max(position) AS last_sentence,
           concat_ws(E'\n', nullif(title, ''), string_agg(text, ' ' ORDER BY position) FILTER (WHERE text <> title)) AS text
    FROM placed GROUP BY id, title, part
), missing AS (
    SELECT *, hashtextextended(text, 0) AS hash FROM cut
    WHERE NOT EXISTS (SELECT FROM wordstill.passage
                      WHERE document_id = cut.id AND encoder_id = :encoder AND first_sentence = cut.first_sentence)
), reused AS (
    INSERT INTO wordstill.passage
    SELECT DISTINCT ON (id, missing.first_sentence)
           id, encoder_id, missing.first_sentence, missing.last_sentence, hash, embedding
    FROM missing JOIN wordstill.passage USING (hash)
    WHERE encoder_id = :encoder AND document_id = ANY (:departed::bigint[])
    RETURNING hash
)
SELECT row_number() OVER (ORDER BY hash) AS place, id AS document_id, first_sentence, last_sentence, hash, text
FROM missing WHERE NOT EXISTS (SELECT FROM reused WHERE reused.hash = missing.hash);
CREATE INDEX ON pg_temp.waiting (place)
