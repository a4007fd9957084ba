-- Increment the corpus's revision and bring its totals up to date.
WITH live AS (SELECT sentences, skipped FROM wordstill.document WHERE corpus_id = :corpus AND retired_in IS NULL)
UPDATE wordstill.corpus SET
    revision = revision + 1, needs_recount = false,
    -- The latest corpus to be ingested is the default one.
    ingested_at = coalesce(CASE WHEN :after_erasure THEN ingested_at END, clock_timestamp()),
    indexed_to = greatest(indexed_to, (SELECT max(id) FROM wordstill.sentence WHERE id BETWEEN :first AND :last)),
    (documents, sentences) = (SELECT count(*), coalesce(sum(sentences), 0) FROM live WHERE sentences > 0),
    words = (SELECT coalesce(sum(frequency), 0) FROM pg_temp.spelling WHERE kind <> 'mark'),
    skipped = (
        SELECT coalesce(jsonb_object_agg(key, total), '{}')
        FROM (SELECT key, sum(value::bigint) AS total FROM live, jsonb_each_text(skipped) GROUP BY key) AS reason
    )
WHERE id = :corpus
