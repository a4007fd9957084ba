-- Returns the best `candidates` until `k` of them are current, each with its best passage. BM25 and that
-- passage's nearness to `meaning` are standardised and added. `meaning` then moves towards the best passages, and all
-- are scored again (Rocchio's feedback). The more words a search has, the less each tells, and the more meaning counts.
CREATE OR REPLACE FUNCTION wordstill.rank_documents(
    index wordstill.search_index, candidates bigint[], words sparsevec, meaning halfvec, word_count float8, k integer)
RETURNS TABLE (document wordstill.document, passage int4range, word_score float8, meaning_score float8)
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
DECLARE
    encoder CONSTANT integer := (SELECT encoder_id FROM wordstill.space WHERE id = index.space_id);
    words_share CONSTANT float8 := 1 / (1 + 0.6 * ln(1 + word_count));
    average float8 := inner_product(index.passage_centre, meaning);
    pool record;
    feedback halfvec;
    next_id bigint;
    unchanged integer := 0;
BEGIN
    SELECT array_agg(id) AS ids, array_agg(sentences) AS passages, array_agg(embedding) AS embeddings,
           wordstill.standardise(array_agg(bm25)) AS by_words,
           wordstill.standardise(array_agg(nearness - average)) AS by_meaning
    INTO pool
    FROM (SELECT DISTINCT unnest(candidates) ORDER BY 1) AS listed (id)
    CROSS JOIN LATERAL (SELECT inner_product(weights, $3) AS bm25 FROM wordstill.indexed_document
                        WHERE space_id = index.space_id AND document_id = id LIMIT 1) AS indexed
    LEFT JOIN LATERAL (SELECT int4range(first_sentence, last_sentence, '[]') AS sentences, embedding,
                              inner_product(embedding, meaning) AS nearness
                       FROM wordstill.passage WHERE document_id = id AND encoder_id = encoder
                       ORDER BY nearness DESC LIMIT 1) AS best ON true;
    IF pool.ids IS NULL THEN RETURN; END IF;

    -- A document that clearly leads gives nearly all of the feedback.
    SELECT l2_normalize(sum(wordstill.scaled(embedding, weight)) - wordstill.scaled(index.passage_centre, sum(weight)))
    INTO feedback
    FROM (SELECT embedding, exp(5 * (words_share * by_words + (1 - words_share) * by_meaning - 1)) AS weight
          FROM (SELECT unnest(pool.embeddings), unnest(pool.by_words), unnest(pool.by_meaning))
               AS scored (embedding, by_words, by_meaning)
          ORDER BY weight DESC LIMIT 10) AS leaders;
    meaning := meaning + wordstill.scaled(feedback, 0.8)::halfvec;
    average := inner_product(index.passage_centre, meaning);
    pool.by_meaning := wordstill.standardise(ARRAY(SELECT inner_product(unnest(pool.embeddings), meaning) - average));

    FOR next_id, passage, word_score, meaning_score IN
        SELECT id, sentences, words_share * by_words, (1 - words_share) * by_meaning
        FROM unnest(pool.ids, pool.passages, pool.by_words, pool.by_meaning) AS scored (id, sentences, by_words, by_meaning)
        ORDER BY words_share * by_words + (1 - words_share) * by_meaning DESC, id
    LOOP
        EXIT WHEN unchanged = k;
        SELECT * INTO document FROM wordstill.document WHERE id = next_id;
        unchanged := unchanged + (document.retired_in IS NULL)::integer;
        RETURN NEXT;
    END LOOP;
END $$;
