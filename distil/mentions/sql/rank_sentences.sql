-- Wraps a strategy: each distinct sentence once for a term and topic, real sentences first and then best first,
-- with a hash of the text to break ties.
-- More than :n are kept, because some may turn out not to hold the term, or be taken already.
SELECT term_id, topic, max(share) OVER (PARTITION BY term_id, topic) AS share, first_token, sentence_id, hash,
       kind, text, coalesce(nullif(title, ''), document_id) AS source
FROM (
    SELECT *, row_number() OVER (PARTITION BY term_id, topic ORDER BY kind <> 'sentence', priority, hash) AS place
    FROM (
        SELECT DISTINCT ON (term_id, topic, hash) *
        FROM (SELECT term_id::bigint, sentence_id::bigint, priority, {optional} FROM (
{strategy}
        ) AS given) AS strategy,
        LATERAL (SELECT hash, kind FROM wordstill.sentences WHERE sentence_id = strategy.sentence_id LIMIT 1) AS sentence
        WHERE term_id = ANY (:terms)
        ORDER BY term_id, topic, hash, kind <> 'sentence', priority, sentence_id
    ) AS once
) AS ranked,
LATERAL (
    SELECT text, title, document_id FROM wordstill.sentences WHERE sentence_id = ranked.sentence_id LIMIT 1
) AS sentence
WHERE place <= 4 * :n::integer + 20
ORDER BY term_id, share DESC, topic, place
