-- The ids of the documents in pg_temp.fate that lose most of their own text. One that was edited is not lost if its next
-- version has half of the distinct tokens of that text, since a small change makes a whole sentence new.
SELECT user_id
FROM (
    SELECT id, array_agg(hash) AS own FROM pg_temp.fate
    GROUP BY id HAVING 2 * sum(words * is_kept::integer) < sum(words)
) AS changed
JOIN wordstill.document AS old USING (id)
WHERE NOT EXISTS (
    SELECT FROM wordstill.document AS new
    WHERE new.corpus_id = old.corpus_id AND new.key = old.key AND new.retired_in IS NULL AND (
        SELECT 2 * count(*) FILTER (WHERE is_new) >= count(*) FROM (
            SELECT bool_or(document_id = new.id) AS is_new
            FROM (
                SELECT document_id, tokens FROM wordstill.sentence
                WHERE id BETWEEN old.first_sentence_id AND old.first_sentence_id + old.sentences - 1
                  AND hash IN (SELECT unnest(own))
                UNION ALL
                SELECT document_id, tokens FROM wordstill.sentence
                WHERE id BETWEEN new.first_sentence_id AND new.first_sentence_id + new.sentences - 1
            ) AS both_versions, unnest(tokens) AS token
            GROUP BY token HAVING bool_or(document_id = old.id)
        ) AS own_tokens
    )
)
ORDER BY id
