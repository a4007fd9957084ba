-- List the tokens of :determiners, and those of marks and :function_words. `last` is the highest id of any token.
SELECT coalesce(array_agg(id) FILTER (WHERE folded = ANY (:determiners::text[])), '{}') AS determiners,
       coalesce(array_agg(id) FILTER (WHERE kind = 'mark' OR folded = ANY (:function_words::text[])), '{}') AS others,
       max(id) AS last
FROM wordstill.token WHERE corpus_id = :corpus
