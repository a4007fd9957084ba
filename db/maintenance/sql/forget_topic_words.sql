-- Remove the words that the corpus no longer has from its topics' lists of top words.
WITH own AS (
    SELECT topic.* FROM wordstill.topic JOIN wordstill.topic_model ON id = topic_model_id WHERE corpus_id = :corpus
), gone AS (
    SELECT unnest(words) COLLATE "C" AS word FROM own EXCEPT SELECT text FROM wordstill.word WHERE corpus_id = :corpus
)
UPDATE wordstill.topic SET words = ARRAY(
    SELECT word FROM unnest(topic.words) WITH ORDINALITY AS listed (word, place)
    WHERE word COLLATE "C" NOT IN (TABLE gone) ORDER BY place
)
WHERE topic_model_id IN (SELECT topic_model_id FROM own)
