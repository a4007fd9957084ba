-- Returns the token vectors of a space or a draft, with the word and topic that each is pooled into.
CREATE OR REPLACE FUNCTION wordstill.tokens_of(space_id integer)
RETURNS TABLE (
    word text, topic smallint, share real, rank integer, sentence_id bigint, embedding halfvec, precision_bits smallint
) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT word, topic, share, rank, sentence_id, embedding, precision_bits
    FROM wordstill.selection AS chosen,
    LATERAL (SELECT embedding, precision_bits FROM wordstill.token_vector
             WHERE encoder_id = (SELECT encoder_id FROM wordstill.space WHERE id = $1)
               AND sentence_hash = chosen.sentence_hash
               AND span_start = chosen.span_start AND span_end = chosen.span_end LIMIT 1) AS token
    WHERE space_id = $1
$$;
