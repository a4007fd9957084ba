-- Read up to :most sentences for each of :tokens. Postings are in the order of a hash, so the first are a sample.
SELECT DISTINCT sentence.*
FROM unnest(:tokens::integer[]) AS token_id,
LATERAL (
    SELECT sentence.* FROM wordstill.posted(:corpus, token_id, 0, 1 << 29),
    LATERAL (SELECT id, hash, tokens FROM wordstill.sentence WHERE id = sentence_id AND NOT retired OFFSET 0) AS sentence
    WHERE token_id = ANY (tokens) LIMIT :most
) AS sentence
