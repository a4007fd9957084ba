-- enum: mentions next to a comma or "and", those with the most commas first (Wang 2023, section 4.3).
-- param: pool = 2000
-- param: conjunction = and
WITH mark AS MATERIALIZED (
    SELECT array_agg(token_id) AS links, min(token_id) FILTER (WHERE folded = ',') AS comma
    FROM wordstill.tokens WHERE corpus = :corpus AND folded IN (',', :conjunction)
)
SELECT term_id, sentence_id, ARRAY[NOT ordinary]::integer[] || ARRAY[-commas, draw::integer] AS priority, at AS first_token
FROM mark, unnest(:terms) AS term_id,
LATERAL (
    SELECT sentence_id, ordinary, draw, at, cardinality(array_positions(tokens, comma)) AS commas
    FROM wordstill.sample_mentions(term_id, :seed, :pool, :min_words, :max_words),
    LATERAL (
        SELECT at FROM unnest(array_positions(tokens, tokens[first_token])) AS at
        WHERE (tokens[at - 1] = ANY (links) OR tokens[at + 1 + last_token - first_token] = ANY (links))
          AND tokens[at:at + last_token - first_token] = tokens[first_token:last_token]
        LIMIT 1
    ) AS listed
    ORDER BY ordinary DESC, commas DESC, draw
    LIMIT :n
) AS mention
