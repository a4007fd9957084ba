-- The version of the rules by which the corpus's words were split and folded, and its documents named.
ALTER TABLE wordstill.corpus ADD rules smallint NOT NULL DEFAULT 1;

-- A hash of the absolute path of the document's file, so that the file keeps its id however it is reached.
ALTER TABLE wordstill.document ADD path_key uuid;

CREATE TYPE wordstill.sentence_kind AS ENUM ('sentence', 'title', 'heading', 'item', 'cell', 'term', 'line');
ALTER TABLE wordstill.sentence ADD kind wordstill.sentence_kind NOT NULL DEFAULT 'sentence';
CREATE INDEX sentence_structure ON wordstill.sentence (id) WHERE kind <> 'sentence';

CREATE OR REPLACE VIEW wordstill.corpora AS
SELECT name AS corpus, kind, language, revision, documents, sentences, words,
       (SELECT coalesce(jsonb_object_agg(reason, total), '{}')
        FROM (SELECT key AS reason, sum(value::bigint) AS total
              FROM (SELECT corpus.skipped UNION ALL
                    SELECT source.skipped FROM wordstill.source WHERE corpus_id = corpus.id) AS part (counts),
                   jsonb_each_text(counts)
              GROUP BY key) AS totals) AS skipped,
       ingested_at, rules
FROM wordstill.corpus;

CREATE OR REPLACE VIEW wordstill.sentences AS
SELECT corpus.name AS corpus, document.user_id AS document_id, document.title, in_intro, text,
       sentence.id AS sentence_id, (sentence.id - first_sentence_id + 1)::integer AS position,
       sentence.words, hash, tokens, sentence.document_id AS document_key, sentence.kind::text
FROM wordstill.sentence
LEFT JOIN wordstill.document ON document.id = sentence.document_id
LEFT JOIN wordstill.corpus ON corpus.id = document.corpus_id
WHERE NOT retired;

-- The terms of definition lists, each with the first sentence of its definition. Several terms may share one.
CREATE VIEW wordstill.definitions AS
SELECT corpus.name AS corpus, document.user_id AS document_id, term.text AS term,
       definition.text AS definition, definition.id AS sentence_id
FROM wordstill.sentence AS term
JOIN wordstill.document ON document.id = term.document_id
JOIN wordstill.corpus ON corpus.id = document.corpus_id,
LATERAL (
    SELECT id, text FROM wordstill.sentence
    WHERE id > term.id AND id < first_sentence_id + document.sentences AND kind <> 'term'
    ORDER BY id LIMIT 1
) AS definition
WHERE term.kind = 'term' AND NOT term.retired;

-- As in 0006, but headings, list items and the like are drawn only after all real sentences, and are never
-- `ordinary`.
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
