-- Returns the version that the corpus now has of a document, which may be that document. No row if it has left.
CREATE OR REPLACE FUNCTION wordstill.current_version(document_id bigint) RETURNS SETOF wordstill.document
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM wordstill.document
    WHERE (corpus_id, key) = (SELECT corpus_id, key FROM wordstill.document WHERE id = $1) AND retired_in IS NULL
      AND sentences > 0 LIMIT 1
$$;
