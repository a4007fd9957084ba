-- Returns up to k distinct sentences with a term, in a seeded order, as `sample_forms` draws them.
CREATE OR REPLACE FUNCTION wordstill.sample_mentions(
    term_id bigint, seed bigint, k bigint, min_words integer DEFAULT 0, max_words integer DEFAULT 32767
) RETURNS TABLE (
    sentence_id bigint, draw bigint, ordinary boolean, in_intro boolean,
    tokens integer[], first_token integer, last_token integer
) LANGUAGE sql STABLE PARALLEL SAFE ROWS 100 AS $$
    SELECT mention.*
    FROM wordstill.term,
         wordstill.sample_forms(term.corpus_id, term.text, term.forms, seed, k, min_words, max_words, true) AS mention
    WHERE term.id = term_id
$$;
