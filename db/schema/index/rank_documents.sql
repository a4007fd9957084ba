-- Returns the `k` best of those `candidates` that the corpus still has, each with its best passage. BM25 and that
-- passage's nearness to `meaning` are standardised and added. `meaning` then moves towards the best passages, and all
-- are scored again (Rocchio's feedback). The more words a search has, the less each tells, and the more meaning counts.
CREATE OR REPLACE FUNCTION wordstill.rank_documents(
    index wordstill.search_index, candidates bigint[], words sparsevec, meaning halfvec, word_count float8, k integer)
RETURNS TABLE (document wordstill.document, passage int4range, word_score float8, meaning_score float8)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    encoder CONSTANT integer := (SELECT encoder_id FROM wordstill.space WHERE id = index.space_id);
    trust CONSTANT float8 := 0.6 * ln(1 + word_count);
    pool record;
    by_meaning float8[];
BEGIN
    SELECT array_agg(id) AS ids, array_agg(sentences) AS passages, array_agg(embedding) AS embeddings,
           wordstill.standardise(array_agg(bm25)) AS by_words,
           wordstill.standardise(array_agg(nearness - (SELECT inner_product(index.passage_centre, meaning)))) AS by_meaning
    INTO pool
    FROM (SELECT DISTINCT unnest(candidates) ORDER BY 1) AS listed (id)
    CROSS JOIN LATERAL (SELECT inner_product(weights, $3) AS bm25 FROM wordstill.indexed_document
                        WHERE space_id = index.space_id AND document_id = id LIMIT 1) AS indexed
    LEFT JOIN LATERAL (
        SELECT int4range(first_sentence, last_sentence, '[]') AS sentences, embedding, inner_product(embedding, meaning) AS nearness
        FROM wordstill.passage WHERE document_id = id AND encoder_id = encoder ORDER BY nearness DESC LIMIT 1) AS best ON true;

    SELECT meaning + wordstill.scaled(l2_normalize(sum(
               wordstill.scaled(embedding - index.passage_centre, exp(5 * (score - 1)))))::halfvec, 0.8)::halfvec
    INTO meaning
    FROM (SELECT pool.embeddings[place] AS embedding, score FROM (
              SELECT place, (pool.by_words[place] + trust * pool.by_meaning[place]) / (1 + trust) AS score
              FROM generate_subscripts(pool.ids, 1) AS place ORDER BY score DESC, place LIMIT 10) AS best) AS leaders;
    by_meaning := wordstill.standardise(ARRAY(
        SELECT inner_product(unnest(pool.embeddings), meaning) - (SELECT inner_product(index.passage_centre, meaning))));

    RETURN QUERY
    SELECT live, sentences, by_word / (1 + trust), by_vector * trust / (1 + trust)
    FROM (SELECT * FROM unnest(pool.ids, pool.passages, pool.by_words, by_meaning) AS scored (id, sentences, by_word, by_vector)
          ORDER BY by_word + trust * by_vector DESC, id OFFSET 0) AS ranked,
         LATERAL (SELECT own FROM wordstill.document AS own WHERE id = ranked.id AND retired_in IS NULL LIMIT 1) AS found (live)
    LIMIT k;
END $$;
