-- Tie each document that left the corpus, and whose sentences went nowhere, to one that came in the same revision with
-- half of its distinct tokens. That finds a rename with an edit in every sentence, and an edited record with no id.
-- A token that many of the arrivals have says nothing, and is not counted.
INSERT INTO wordstill.succession (corpus_id, key, retired_in, successor_key, successor_added_in, is_rename)
WITH own AS NOT MATERIALIZED (
    SELECT * FROM wordstill.document WHERE corpus_id = :corpus
), departed AS MATERIALIZED (
    SELECT key, retired_in AS revision, first_sentence_id, sentences FROM own AS old
    WHERE retired_in IS NOT NULL
      AND NOT EXISTS (SELECT FROM own WHERE key = old.key AND added_in = old.retired_in)
      AND NOT EXISTS (SELECT FROM wordstill.succession
                      WHERE corpus_id = :corpus AND key = old.key AND retired_in = old.retired_in)
), arrived AS (
    SELECT key, added_in AS revision, first_sentence_id, sentences FROM own AS new
    WHERE added_in IN (SELECT revision FROM departed)
      AND NOT EXISTS (SELECT FROM own WHERE key = new.key AND retired_in = new.added_in)
), holders AS (
    SELECT revision, token, array_agg(key) FILTER (WHERE is_new) AS new_keys, array_agg(key) FILTER (WHERE NOT is_new) AS old_keys
    FROM (SELECT *, false AS is_new FROM departed UNION ALL SELECT *, true FROM arrived) AS changed, LATERAL (
        SELECT DISTINCT unnest(tokens) AS token FROM wordstill.sentence
        WHERE id BETWEEN first_sentence_id AND first_sentence_id + sentences - 1
    ) AS held
    GROUP BY revision, token HAVING count(*) FILTER (WHERE is_new) <= 3
), telling AS (
    SELECT revision, key, new_keys, count(*) OVER (PARTITION BY revision, key) AS tokens
    FROM holders, unnest(old_keys) AS key
)
SELECT :corpus, key, revision, successor_key, revision, false
FROM telling, unnest(new_keys) AS successor_key
GROUP BY key, revision, successor_key, tokens HAVING 2 * count(*) >= tokens
ON CONFLICT DO NOTHING
