-- Return the token vector of each mention of a space, by word and rank. A cursor streams it, so its parameter is psycopg's.
SELECT word, halfvec_send(embedding) FROM wordstill.selection AS chosen,
LATERAL (
    SELECT embedding FROM wordstill.token_vector
    WHERE encoder_id = (SELECT encoder_id FROM wordstill.space WHERE id = %(space)s)
      AND sentence_hash = chosen.sentence_hash
      AND span_start = chosen.span_start AND span_end = chosen.span_end
    LIMIT 1
) AS token
WHERE space_id = %(space)s ORDER BY word, rank
