-- Returns the rows of a search: the `k` best `candidates`, each with its snippet. A document that has changed since it
-- was indexed stays among them only if it still has that sentence, so no withdrawn text is shown.
CREATE OR REPLACE FUNCTION wordstill.list_results(
    index wordstill.search_index, candidates bigint[], stem_ids integer[], weights float8[], sparse sparsevec,
    meaning halfvec, word_count float8, k integer)
RETURNS TABLE (rank integer, document_id text, title text, score real, snippet text,
               matches integer[], words text[], word_score real, meaning_score real)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT (row_number() OVER (ORDER BY place))::integer, (document).user_id, coalesce(changed.title, (document).title),
           (word_score + meaning_score)::real, snippet, matches, words, word_score::real, meaning_score::real
    FROM wordstill.rank_documents(index, candidates, sparse, meaning, word_count, k)
         WITH ORDINALITY AS ranked (document, passage, word_score, meaning_score, place)
    CROSS JOIN wordstill.best_sentence(index.space_id, document, passage, stem_ids, weights)
    LEFT JOIN LATERAL (
        SELECT title FROM wordstill.current_version((document).id) AS own
        WHERE (document).retired_in IS NOT NULL AND EXISTS (
            SELECT FROM wordstill.sentence
            WHERE id BETWEEN own.first_sentence_id AND own.first_sentence_id + own.sentences - 1 AND text = snippet OFFSET 0)
        OFFSET 0) AS changed ON true
    WHERE (document).retired_in IS NULL OR changed.title IS NOT NULL
    ORDER BY place LIMIT k
$$;
