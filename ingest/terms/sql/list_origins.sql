-- List each document's first sentence and its origin, as bytes, and count the different documents that are no parts.
-- The later parts of a long file X are X#2, X#3 and so on.
SELECT coalesce(string_agg(int8send(first_sentence_id), '' ORDER BY first_sentence_id), '') AS starts,
       coalesce(string_agg(int8send(CASE WHEN is_part THEN first_id ELSE id END), '' ORDER BY first_sentence_id), '') AS origins,
       count(DISTINCT digest) FILTER (WHERE retired_in IS NULL AND (user_id = stem OR NOT is_part)) AS different
FROM (
    SELECT *, bool_or(user_id = stem) OVER file AS is_part, min(id) OVER file AS first_id
    FROM wordstill.document, regexp_replace(user_id COLLATE "C", '#[0-9]+$', '') AS stem
    WHERE corpus_id = :corpus AND sentences > 0 WINDOW file AS (PARTITION BY stem)
) AS listed
