-- Tie each document that left the corpus, and whose sentences went nowhere, to one that came in the same revision with
-- half of its distinct tokens. That finds a rename with an edit in every sentence, and an edited record with no id.
-- A sentence that the corpus still has, such as a footer, says nothing, and nor does a token that many arrivals have.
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
), departed_or_live AS (
    -- Hashes have no index, so a window stands in for a join.
    SELECT *, bool_or(key IS NULL) OVER (PARTITION BY hash) AS is_live FROM (
        SELECT key, revision, hash, tokens FROM departed
        JOIN wordstill.sentence ON id BETWEEN first_sentence_id AND first_sentence_id + sentences - 1
        UNION ALL
        SELECT NULL, NULL, hash, NULL FROM wordstill.sentence JOIN own ON own.id = document_id
        WHERE retired_in IS NULL AND EXISTS (SELECT FROM departed)
    ) AS listed
), changed AS (
    SELECT key, revision, false AS is_new, tokens FROM departed_or_live WHERE NOT is_live
    UNION ALL
    SELECT key, revision, true, tokens FROM arrived
    JOIN wordstill.sentence ON id BETWEEN first_sentence_id AND first_sentence_id + sentences - 1
), holders AS (
    SELECT revision, token, array_agg(key) FILTER (WHERE is_new) AS new_keys, array_agg(key) FILTER (WHERE NOT is_new) AS old_keys
    FROM (SELECT DISTINCT key, revision, is_new, unnest(tokens) AS token FROM changed) AS held
    GROUP BY revision, token HAVING count(*) FILTER (WHERE is_new) <= 3
), telling AS (
    SELECT revision, key, new_keys, count(*) OVER (PARTITION BY revision, key) AS tokens
    FROM holders, unnest(old_keys) AS key
)
SELECT :corpus, key, revision, successor_key, revision, false
FROM telling, unnest(new_keys) AS successor_key
GROUP BY key, revision, successor_key, tokens HAVING 2 * count(*) >= tokens
ON CONFLICT DO NOTHING
