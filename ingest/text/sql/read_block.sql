-- Read the next :most sentences after the id :done, and among any :ids, as one row of bytes. Joining each column's
-- values here spares Python an object for each sentence. An array's 20 bytes of header are cut off.
SELECT string_agg(int8send(id), '') AS ids, string_agg(int8send(hash), '') AS hashes,
       string_agg(int2send((array_position(:kinds::wordstill.sentence_kind[], kind) - 1)::smallint), '') AS kinds,
       string_agg(int4send(cardinality(tokens)), '') AS lengths,
       string_agg(substr(array_send(tokens), 21), '') AS tokens
FROM (
    SELECT id, hash, kind, tokens FROM wordstill.sentence
    WHERE id > :done AND NOT retired AND (:ids::bigint[] IS NULL OR id = ANY (:ids::bigint[]))
      AND id <= coalesce(:last::bigint, (SELECT indexed_to FROM wordstill.corpus WHERE id = :corpus))
    ORDER BY id LIMIT :most
) AS block
