-- Returns the first k distinct sentences that hold one of `forms`, in the index's order from a seeded place.
-- Mentions in the term's ordinary case come first, and the others follow if `other_case` is set. Headings,
-- list items and the like are drawn only after all real sentences, and are never `ordinary`.
-- Windows of the index are read until there are enough, so the cost follows k and not the frequency. Where
-- few sentences qualify, the search ends after about 20,000 + 20 k entries.
CREATE OR REPLACE FUNCTION wordstill.sample_forms(
    corpus integer, term text, forms jsonb, seed bigint, k bigint,
    min_words integer, max_words integer, other_case boolean
) RETURNS TABLE (
    sentence_id bigint, draw bigint, ordinary boolean, in_intro boolean,
    tokens integer[], first_token integer, last_token integer
) LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 100
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    places CONSTANT bigint := 1 << 29;
    origin CONSTANT bigint := wordstill.shuffle(0, term, seed) & (places - 1);
    has_structure CONSTANT boolean := EXISTS (
        SELECT FROM wordstill.sentence
        WHERE kind <> 'sentence' AND id BETWEEN corpus * 10000000000 AND corpus * 10000000000 + 9999999999);
    taken bigint[] := '{}';
    taken_hash bigint;
    want_sentence boolean;
    want_ordinary boolean;
    excluded text;
    covered bigint;
    reach bigint;
    width bigint;
    low bigint;
    high bigint;
BEGIN
    draw := 0;
    FOR turn IN 1..CASE WHEN has_structure THEN 4 ELSE 2 END LOOP
        want_sentence := turn <= 2;
        want_ordinary := turn % 2 = 1;
        CONTINUE WHEN draw >= k OR NOT (want_ordinary OR other_case);
        excluded := CASE WHEN want_ordinary THEN 'other' ELSE 'ordinary' END;
        SELECT ceil(least(places, places * (1.2 * (k - draw) + 8) / greatest(sum(occurrences), 1))),
               ceil(least(places, places * (20.0 * k + 20000) / greatest(sum(occurrences), 1))) INTO width, reach
        FROM jsonb_to_recordset(forms) AS form (fit text, occurrences bigint) WHERE fit <> excluded;
        covered := 0;
        WHILE covered < reach AND draw < k LOOP
            low := (origin + covered) % places;
            high := low + least(width, reach - covered, places - low);
            FOR sentence_id, taken_hash, in_intro, tokens, first_token, last_token IN
                SELECT DISTINCT ON (hash & (places - 1), hash)
                       sentence.id, hash, sentence.in_intro, sentence.tokens, at, at + cardinality(form.ids) - 1
                FROM jsonb_to_recordset(forms) AS form (ids integer[], anchor integer, fit text),
                wordstill.posted(corpus, form.anchor, low::integer, high::integer) AS posted,
                LATERAL (
                    SELECT id, hash, in_intro, tokens, CASE
                        WHEN cardinality(form.ids) = 1 THEN array_position(tokens, form.anchor)
                        ELSE (SELECT min(i) FROM unnest(array_positions(tokens, form.ids[1])) AS i
                              WHERE tokens[i:i + cardinality(form.ids) - 1] = form.ids) END AS at
                    FROM wordstill.sentence
                    WHERE id = posted.sentence_id AND hash & (places - 1) BETWEEN low AND high - 1
                      AND NOT retired AND words BETWEEN min_words AND max_words
                      AND (kind = 'sentence') = want_sentence
                    OFFSET 0
                ) AS sentence
                WHERE form.fit <> excluded AND at IS NOT NULL
                  AND (form.fit = 'ordinary' OR (form.fit = 'opening' AND at = 1)) = want_ordinary
                  AND (turn = 1 OR hash <> ALL (taken))
                ORDER BY hash & (places - 1), hash, sentence.id, at
                LIMIT k - draw
            LOOP
                draw := draw + 1;
                ordinary := want_ordinary AND want_sentence;
                IF want_ordinary OR has_structure THEN taken := taken || taken_hash; END IF;
                RETURN NEXT;
            END LOOP;
            covered := covered + high - low;
            IF high < places THEN width := width * 2; END IF;
        END LOOP;
    END LOOP;
END $$;
