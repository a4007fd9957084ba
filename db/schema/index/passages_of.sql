-- Returns the condition, as SQL, that the passages of a search index meet. Its HNSW index is partial on this.
CREATE OR REPLACE FUNCTION wordstill.passages_of(space_id integer) RETURNS text LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN (SELECT format('encoder_id = %s AND document_id / 10000000000 = %s AND vector_dims(embedding) = %s',
                          encoder_id, corpus_id, dimensions) FROM wordstill.space WHERE id = $1);
END $$;
