CREATE TABLE wordstill.topic_model (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    corpus_id integer NOT NULL REFERENCES wordstill.corpus ON DELETE CASCADE,
    settings jsonb NOT NULL,                     -- with the corpus's revision
    is_current boolean NOT NULL
);
CREATE UNIQUE INDEX topic_model_current ON wordstill.topic_model (corpus_id) WHERE is_current;

-- Kept when its model is replaced, for the spaces that were built on it.
CREATE TABLE wordstill.topic (
    topic_model_id integer NOT NULL REFERENCES wordstill.topic_model ON DELETE CASCADE,
    topic smallint NOT NULL,                     -- from 1, as SQL counts the elements of an array
    words text[] NOT NULL,
    PRIMARY KEY (topic_model_id, topic)
);

-- Of each corpus's current model.
CREATE TABLE wordstill.document_topic (
    document_id bigint PRIMARY KEY,
    weights vector NOT NULL
);

CREATE TABLE wordstill.topic_vector (
    space_id integer NOT NULL REFERENCES wordstill.space ON DELETE CASCADE,
    word text COLLATE "C" NOT NULL,
    topic smallint NOT NULL,
    share real,
    embedding halfvec NOT NULL,
    PRIMARY KEY (space_id, word, topic)
);
ALTER TABLE wordstill.topic_vector ALTER embedding SET STORAGE MAIN;

ALTER TABLE wordstill.space ADD topic_model_id integer REFERENCES wordstill.topic_model;
ALTER TABLE wordstill.selection
    ADD share real,                              -- of the topic, among the word's mentions
    ADD prompt text,                             -- stands in for a sentence of the corpus
    ALTER sentence_id DROP NOT NULL;


CREATE VIEW wordstill.topics AS
SELECT corpus.name AS corpus, topic, topic.words
FROM wordstill.corpus
JOIN wordstill.topic_model ON corpus_id = corpus.id AND is_current
JOIN wordstill.topic ON topic_model_id = topic_model.id;

CREATE VIEW wordstill.document_topics AS
SELECT corpus.name AS corpus, user_id AS document_id, title, weights, document_topic.document_id AS document_key
FROM wordstill.document_topic
LEFT JOIN wordstill.document ON document.id = document_topic.document_id
LEFT JOIN wordstill.corpus ON corpus.id = corpus_id;

CREATE VIEW wordstill.topic_vectors AS
SELECT space.name AS space, word, topic_vector.topic, share, topic.words AS topic_words, embedding
FROM wordstill.space
JOIN wordstill.topic_vector ON space_id = space.id
LEFT JOIN wordstill.topic ON topic.topic_model_id = space.topic_model_id AND topic.topic = topic_vector.topic
WHERE published_at IS NOT NULL;

CREATE OR REPLACE VIEW wordstill.selections AS
SELECT space.name AS space, word, rank, coalesce(sentence.text, prompt) AS sentence, span_start, span_end,
       document.user_id AS document_id, document.title, strategy, padding, topic, sentence_id
FROM wordstill.space
JOIN wordstill.selection ON space_id = space.id
LEFT JOIN wordstill.sentence ON sentence.id = sentence_id
LEFT JOIN wordstill.document ON document.id = sentence.document_id
WHERE published_at IS NOT NULL;

CREATE OR REPLACE VIEW wordstill.token_vectors AS
SELECT space.name AS space, word, rank, coalesce(sentence.text, prompt) AS sentence, span_start, span_end,
       topic, embedding
FROM wordstill.space
JOIN wordstill.selection ON space_id = space.id
JOIN wordstill.token_vector USING (encoder_id, sentence_hash, span_start, span_end)
LEFT JOIN wordstill.sentence ON sentence.id = sentence_id
WHERE published_at IS NOT NULL;


-- Whether a sentence's tokens hold one of a term's forms.
CREATE FUNCTION wordstill.holds(tokens integer[], forms jsonb) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM jsonb_to_recordset(forms) AS form (ids integer[]), unnest(array_positions(tokens, ids[1])) AS at
        WHERE tokens[at:at + cardinality(ids) - 1] = ids);
END $$;

-- As sample_mentions, but only sentences whose first word is the term's plural.
CREATE FUNCTION wordstill.sample_plural_openings(
    term_id bigint, seed bigint, k bigint, min_words integer DEFAULT 0, max_words integer DEFAULT 32767
) RETURNS TABLE (sentence_id bigint, draw bigint) LANGUAGE sql STABLE PARALLEL SAFE ROWS 100 AS $$
    SELECT sentence_id, draw
    FROM wordstill.term,
         LATERAL (SELECT jsonb_agg(form || '{"fit": "opening"}') AS plurals FROM jsonb_array_elements(forms) AS form
                  WHERE (form -> 'opens_as_plural')::boolean) AS chosen,
         wordstill.sample_forms(corpus_id, text, plurals, seed, k, min_words, max_words, false)
    WHERE term.id = term_id
$$;

-- A term's mentions in a run's pool of token vectors, each with its cosine to their mean (Ferret 2022).
CREATE FUNCTION wordstill.pool_of(term_id bigint, token_pool integer)
RETURNS TABLE (sentence_id bigint, embedding halfvec, similarity real)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 100 SET search_path FROM CURRENT SET enable_seqscan = off AS $$
    WITH member AS MATERIALIZED (
        SELECT sentence_id, rank, embedding
        FROM wordstill.selection AS chosen,
        LATERAL (SELECT embedding FROM wordstill.token_vector
                 WHERE encoder_id = (SELECT encoder_id FROM wordstill.space WHERE id = token_pool)
                   AND sentence_hash = chosen.sentence_hash
                   AND span_start = chosen.span_start AND span_end = chosen.span_end LIMIT 1) AS token
        WHERE space_id = token_pool AND word = (SELECT text FROM wordstill.term WHERE id = term_id)
    )
    SELECT sentence_id, embedding,
           (1 - (embedding::vector <=> (SELECT avg(embedding::vector ORDER BY rank) FROM member)))::real
    FROM member
$$;

-- n mentions for each term from few sentences. The rarest term goes first. Of `pool` random sentences it
-- takes those that hold the most terms still in need, and each sentence then counts for all of them.
CREATE FUNCTION wordstill.share_sentences(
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
