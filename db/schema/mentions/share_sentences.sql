-- Returns n mentions for each term from few sentences. The rarest term goes first. Of `pool` random sentences
-- it takes those that hold the most terms still in need, and each sentence then counts for all of them.
CREATE OR REPLACE FUNCTION wordstill.share_sentences(
    terms bigint[], seed bigint, n integer, pool integer, min_words integer, max_words integer
) RETURNS TABLE (term_id bigint, sentence_id bigint, turn integer)
LANGUAGE plpgsql STABLE SET jit = off SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    queue CONSTANT bigint[] := ARRAY(SELECT id FROM wordstill.term WHERE id = ANY (terms) ORDER BY frequency, text);
    had integer[] := array_fill(0, ARRAY[cardinality(queue)]);
    -- Each term's sentence hashes, as text: a slice of one long array would copy all of it.
    taken text[] := array_fill(' '::text, ARRAY[cardinality(queue)]);
    needy integer[];  -- by token id: the place of its term in the queue, or 0
    own record;
    candidate record;
    served integer;
    token integer;
BEGIN
    needy := array_fill(0, ARRAY[(SELECT coalesce(max(id), 1) FROM wordstill.token WHERE corpus_id =
                                  (SELECT corpus_id FROM wordstill.term WHERE id = queue[1]))]);
    FOR own IN
        SELECT place, anchor FROM unnest(queue) WITH ORDINALITY AS queued (id, place) JOIN wordstill.term USING (id),
             jsonb_to_recordset(forms) AS form (ids integer[], anchor integer, fit text)
        WHERE cardinality(ids) = 1 AND fit = 'ordinary' ORDER BY place
    LOOP
        needy[own.anchor] := own.place;
    END LOOP;
    FOR place IN 1..cardinality(queue) LOOP
        CONTINUE WHEN had[place] >= n;
        FOR candidate IN
            SELECT sentence_id, tokens, (SELECT hash FROM wordstill.sentence WHERE id = sentence_id) AS hash
            FROM (SELECT * FROM wordstill.sample_mentions(queue[place], seed, greatest(pool, 2 * n), min_words, max_words)
                  ORDER BY ordinary DESC,
                           (SELECT count(*) FROM unnest(tokens) AS id WHERE needy[id] > place AND had[needy[id]] < n) DESC,
                           draw
                  LIMIT n) AS best
        LOOP
            EXIT WHEN had[place] >= n;
            CONTINUE WHEN strpos(taken[place], ' ' || candidate.hash || ' ') > 0;
            FOREACH token IN ARRAY 0 || candidate.tokens LOOP
                served := CASE token WHEN 0 THEN place ELSE needy[token] END;
                CONTINUE WHEN served < place;
                CONTINUE WHEN had[served] >= n OR strpos(taken[served], ' ' || candidate.hash || ' ') > 0;
                had[served] := had[served] + 1;
                taken[served] := taken[served] || candidate.hash || ' ';
                term_id := queue[served];
                sentence_id := candidate.sentence_id;
                turn := had[served];
                RETURN NEXT;
            END LOOP;
        END LOOP;
    END LOOP;
END $$;
