-- Returns what `sample_mentions` does, but only sentences whose first word is the term's plural.
CREATE OR REPLACE FUNCTION wordstill.sample_plural_openings(
    term_id bigint, seed bigint, k bigint, min_words integer DEFAULT 0, max_words integer DEFAULT 32767
) RETURNS TABLE (sentence_id bigint, draw bigint) LANGUAGE sql STABLE PARALLEL SAFE ROWS 100 AS $$
    SELECT sentence_id, draw
    FROM wordstill.term,
         LATERAL (SELECT jsonb_agg(form || '{"fit": "opening"}') AS plurals FROM jsonb_array_elements(forms) AS form
                  WHERE (form -> 'opens_as_plural')::boolean) AS chosen,
         wordstill.sample_forms(corpus_id, text, plurals, seed, k, min_words, max_words, false)
    WHERE term.id = term_id
$$;
