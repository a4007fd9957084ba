-- Returns the rows of a search: the `k` best `candidates`, each with its snippet.
CREATE OR REPLACE FUNCTION wordstill.list_results(
    index wordstill.search_index, candidates bigint[], stem_ids integer[], weights float8[], sparse sparsevec,
    meaning halfvec, word_count float8, k integer)
RETURNS TABLE (rank integer, document_id text, title text, score real, snippet text,
               matches integer[], words text[], word_score real, meaning_score real)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT place::integer, (document).user_id, (document).title, (word_score + meaning_score)::real,
           snippet, matches, words, word_score::real, meaning_score::real
    FROM wordstill.rank_documents(index, candidates, sparse, meaning, word_count, k)
         WITH ORDINALITY AS ranked (document, passage, word_score, meaning_score, place),
         wordstill.best_sentence(index.space_id, document, passage, stem_ids, weights)
    ORDER BY place
$$;
