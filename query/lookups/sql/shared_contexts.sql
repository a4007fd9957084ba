-- For each term in :terms but the first, return the :n pairs of one of its mentions and one of the first term's whose
-- contexts are most alike, among a sample of :sample mentions of each. This needs no token vectors.
-- A context is the tokens within :reach of the mention, each weighted by its rarity and nearness. Two are compared by
-- cosine. Pairs of different sentences come first, and then those of real sentences of a readable length.
WITH mention AS MATERIALIZED (
    SELECT row_number() OVER (ORDER BY term, draw) AS id, term, sentence_id, tokens, first_token, last_token,
           ordinary AND cardinality(tokens) BETWEEN 7 AND 60 AS is_readable
    FROM unnest(:terms::text[], :forms::jsonb[]) WITH ORDINALITY AS listed (text, forms, term),
         wordstill.sample_forms(:corpus, text, forms, 0, :sample, 0, 32767, true)
), nearby AS MATERIALIZED (
    SELECT id, term, tokens[place] AS token, min(greatest(first_token - place, place - last_token)) AS distance
    FROM mention, generate_series(greatest(first_token - :reach, 1), least(last_token + :reach, cardinality(tokens))) AS place
    WHERE place NOT BETWEEN first_token AND last_token
    GROUP BY 1, 2, 3
), rarity AS MATERIALIZED (
    SELECT token, (SELECT ln(1 + :words::float8 / greatest(occurrences, 1)) FROM wordstill.token_count
                   WHERE corpus_id = :corpus AND token_id = token) AS rarity
    FROM nearby GROUP BY token
), context AS MATERIALIZED (
    SELECT id, term, token, weight / sqrt(sum(weight ^ 2) OVER (PARTITION BY id)) AS weight
    FROM (SELECT *, rarity / sqrt(distance) AS weight FROM nearby JOIN rarity USING (token)) AS weighted
), scored AS (
    -- Rounded, so that the order of a sum cannot decide a tie.
    SELECT own_id, other_id, round(sum(product)::numeric, 6) AS cosine
    FROM (
        SELECT own.id, other.id, own.weight * other.weight
        FROM context AS own JOIN context AS other USING (token) WHERE own.term = 1 AND other.term > 1
        UNION ALL  -- Mentions that share no token still make a pair.
        SELECT own.id, other.id, 0 FROM mention AS own, mention AS other WHERE own.id <= 2 AND own.term = 1 AND other.term > 1
    ) AS products (own_id, other_id, product)
    GROUP BY 1, 2
), best AS (
    -- Each of a neighbour's mentions is shown once, with its best match.
    SELECT DISTINCT ON (other_id) other.term, own_id, other_id, cosine, own.sentence_id = other.sentence_id AS is_same,
           own.is_readable::integer + other.is_readable::integer AS readable
    FROM scored JOIN mention AS own ON own.id = own_id JOIN mention AS other ON other.id = other_id
    ORDER BY other_id, is_same, readable DESC, cosine DESC, own_id
), pair AS (
    SELECT *, row_number() OVER (PARTITION BY term ORDER BY is_same, readable DESC, cosine DESC, other_id) AS place
    FROM best
)
SELECT (:terms::text[])[pair.term] AS neighbour, jsonb_agg(shown ORDER BY mention.id) AS mentions
FROM pair JOIN mention ON mention.id IN (own_id, other_id), LATERAL (
    SELECT jsonb_build_object(
        'sentence', text, 'sentence_id', sentence_id, 'first_token', first_token, 'last_token', last_token,
        'source', (SELECT coalesce(nullif(title, ''), user_id) FROM wordstill.document WHERE id = document_id)
    ) AS shown
    FROM wordstill.sentence WHERE id = sentence_id OFFSET 0
) AS side
WHERE place <= :n
GROUP BY pair.term, place
ORDER BY pair.term, place
