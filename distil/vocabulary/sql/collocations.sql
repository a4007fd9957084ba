-- The :top most frequent pairs of content words, side by side or round one of :linkers, that belong together:
-- normalised PMI (Bouma 2009) of at least 0.4, and 5 or more occurrences. :share of the sentences are read,
-- each text once. The tokens :foreign are function words of other languages.
WITH linker AS MATERIALIZED (
    SELECT ARRAY(SELECT id FROM wordstill.token WHERE corpus_id = :corpus AND folded = ANY (:linkers::text[])) AS ids
), run AS MATERIALIZED (
    SELECT first, CASE WHEN is_linked THEN second END AS link, CASE WHEN is_linked THEN third ELSE second END AS last,
           count(*) AS seen
    FROM (SELECT unnest(tokens) AS first, unnest(tokens[2:]) AS second, unnest(tokens[3:]) AS third
          FROM (SELECT DISTINCT ON (hash) tokens FROM wordstill.sentence
                WHERE id BETWEEN :first AND :last AND NOT retired AND hash & 65535 < 65536 * :share::float8) AS sentence
         ) AS token,
         LATERAL (SELECT second = ANY ((SELECT ids FROM linker)::integer[]) AS is_linked) AS linked
    GROUP BY 1, 2, 3 HAVING count(*) > 1
), content AS MATERIALIZED (
    SELECT token_id, word_id, folded, frequency
    FROM wordstill.token_count
    JOIN wordstill.word ON word.corpus_id = :corpus AND word.id = word_id
    JOIN wordstill.token ON token.corpus_id = :corpus AND token.id = token_id
    WHERE token_count.corpus_id = :corpus AND is_content AND frequency >= 5 AND token_id <> ALL (:foreign::integer[])
), phrase AS (
    SELECT (array_agg(concat_ws(' ', head.folded, link.folded, tail.folded) ORDER BY seen DESC, tail.folded))[1] AS text,
           sum(seen) AS seen, sum(seen) / :share::float8 / :words AS joint,
           min(head.frequency)::float8 / :words * min(tail.frequency) / :words AS by_chance
    FROM run
    JOIN content AS head ON head.token_id = first
    JOIN content AS tail ON tail.token_id = last
    LEFT JOIN wordstill.token AS link ON link.corpus_id = :corpus AND link.id = run.link
    GROUP BY head.folded, link.folded, tail.word_id
)
SELECT text FROM phrase
WHERE seen >= 5 AND ln(joint / by_chance) >= -0.4 * ln(joint)
ORDER BY seen DESC, text COLLATE "C"
LIMIT :top
