-- For each of :neighbours, return the :n pairs of one of its mentions and one of :word whose token vectors are closest.
-- Pairs of different sentences come first, because they show more than one sentence that contains both words.
WITH mention AS MATERIALIZED (
    SELECT word, rank, sentence_id, sentence_hash, span_start, span_end, prompt, embedding
    FROM unnest(:neighbours::text[] || :word::text) AS wanted (text),
    LATERAL (SELECT * FROM wordstill.selection WHERE space_id = :space AND word = wanted.text OFFSET 0) AS chosen,
    LATERAL (
        SELECT embedding FROM wordstill.token_vector
        WHERE encoder_id = (SELECT encoder_id FROM wordstill.space WHERE id = :space)
          AND sentence_hash = chosen.sentence_hash AND span_start = chosen.span_start AND span_end = chosen.span_end
        LIMIT 1
    ) AS token
), pair AS (
    SELECT *, row_number() OVER (PARTITION BY neighbour ORDER BY is_same, distance, own_rank, other_rank) AS place
    FROM (
        -- Each of the neighbour's mentions is shown once, with its best match.
        SELECT DISTINCT ON (other.word, other.rank)
               other.word AS neighbour, own.rank AS own_rank, other.rank AS other_rank,
               own.sentence_hash = other.sentence_hash AS is_same, own.embedding <=> other.embedding AS distance
        FROM mention AS own JOIN mention AS other ON own.word = :word AND other.word <> :word
        ORDER BY other.word, other.rank, is_same, distance, own.rank
    ) AS best
), described AS NOT MATERIALIZED (
    SELECT word, rank, jsonb_build_object(
        'sentence', coalesce(sentence.text, prompt), 'start', span_start, 'end', span_end, 'sentence_id', sentence_id,
        'source', (SELECT coalesce(nullif(title, ''), user_id) FROM wordstill.document WHERE id = document_id)
    ) AS shown
    FROM mention LEFT JOIN wordstill.sentence ON sentence.id = sentence_id
)
SELECT neighbour, round((1 - nullif(distance, 'NaN'))::numeric, 6)::float8 AS similarity,
       (SELECT shown FROM described WHERE word = :word AND rank = own_rank LIMIT 1) AS word_mention,
       (SELECT shown FROM described WHERE word = neighbour AND rank = other_rank LIMIT 1) AS neighbour_mention
FROM pair
WHERE place <= :n
ORDER BY neighbour, place
