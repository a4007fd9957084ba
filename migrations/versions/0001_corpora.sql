-- Keys are COLLATE "C", so that ties break alike on every server. The bulk tables have no foreign
-- keys: one writer fills them by COPY, and a check for each row would double its time.

CREATE TABLE wordstill.corpus (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE,
    kind text NOT NULL,                          -- text, definitions or generics
    language text NOT NULL,
    revision integer NOT NULL DEFAULT 0,         -- raised by each ingest that changes something
    indexed_to bigint NOT NULL DEFAULT 0,        -- the last sentence in the mention index
    documents bigint NOT NULL DEFAULT 0,
    sentences bigint NOT NULL DEFAULT 0,
    words bigint NOT NULL DEFAULT 0,
    skipped jsonb NOT NULL DEFAULT '{}',         -- reason to count, summed over the documents
    ingested_at timestamptz
);

-- What was left out of one input before it became a document.
CREATE TABLE wordstill.source (
    corpus_id integer NOT NULL REFERENCES wordstill.corpus ON DELETE CASCADE,
    fingerprint uuid NOT NULL,
    skipped jsonb NOT NULL,
    PRIMARY KEY (corpus_id, fingerprint)
);

CREATE TABLE wordstill.document (
    id bigint PRIMARY KEY,                       -- corpus_id * 10^10 + serial, as for sentences
    first_sentence_id bigint NOT NULL,
    corpus_id integer NOT NULL,
    sentences integer NOT NULL,
    added_in integer NOT NULL,                   -- corpus revisions
    retired_in integer,
    key uuid NOT NULL,                           -- a hash of user_id, which may be too long to index
    digest uuid NOT NULL,                        -- a hash of the content as it was read
    score real,                                  -- its source's confidence in it
    user_id text NOT NULL,
    title text NOT NULL,
    folded_title text COLLATE "C" NOT NULL,
    skipped jsonb
);
CREATE UNIQUE INDEX document_key ON wordstill.document (corpus_id, key) WHERE retired_in IS NULL;
-- Not led by corpus_id: for a corpus with no statistics yet, the planner would take it for the key's equal.
CREATE INDEX document_title ON wordstill.document (folded_title);

CREATE TABLE wordstill.redirect (
    corpus_id integer NOT NULL,
    folded_title text COLLATE "C" NOT NULL,
    title text COLLATE "C" NOT NULL,
    target text NOT NULL,
    PRIMARY KEY (corpus_id, folded_title, title)
);

-- Only `retired` ever changes.
CREATE TABLE wordstill.sentence (
    id bigint PRIMARY KEY,
    document_id bigint NOT NULL,
    hash bigint NOT NULL,                        -- of the text
    words smallint NOT NULL,
    in_intro boolean NOT NULL,
    retired boolean NOT NULL DEFAULT false,
    text text NOT NULL,
    tokens integer[] NOT NULL                    -- all of the text but its spaces
);

-- Each distinct spelling, case and all. Ids count from 1 in each corpus.
CREATE TABLE wordstill.token (
    corpus_id integer NOT NULL,
    id integer NOT NULL,
    kind text NOT NULL,                          -- word, code (has digits, or is an address), number, mark
    text text COLLATE "C" NOT NULL,
    folded text COLLATE "C" NOT NULL,
    PRIMARY KEY (corpus_id, id)
);
CREATE INDEX token_folded ON wordstill.token (folded);

CREATE TABLE wordstill.token_count (
    corpus_id integer NOT NULL,
    token_id integer NOT NULL,
    occurrences bigint NOT NULL,
    openings bigint NOT NULL,                    -- occurrences that start a sentence but not a name
    word_id integer NOT NULL,
    PRIMARY KEY (corpus_id, token_id)
);

-- A dictionary word: its tokens in any case, with their English plurals.
CREATE TABLE wordstill.word (
    corpus_id integer NOT NULL,
    id integer NOT NULL,
    frequency bigint NOT NULL,
    sentences bigint NOT NULL,
    is_lexical boolean NOT NULL,                 -- has a letter
    is_content boolean NOT NULL,                 -- fit for the default vocabulary
    text text COLLATE "C" NOT NULL,
    plurals text[],
    PRIMARY KEY (corpus_id, id)
);

-- The mention index. An entry is `place * 10^10 + sentence serial`, where the place is 29 bits of the
-- sentence's hash. Sorted entries are thus in a random order that depends on content alone.
CREATE TABLE wordstill.posting (
    corpus_id integer NOT NULL,
    token_id integer NOT NULL,
    last_entry bigint NOT NULL,
    first_entry bigint NOT NULL,
    entries bigint[] NOT NULL,
    PRIMARY KEY (corpus_id, token_id, last_entry, first_entry)
);

-- A word or phrase as a set of token sequences. `wordstill.ingest.terms.Form` describes `forms`.
CREATE TABLE wordstill.term (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    corpus_id integer NOT NULL REFERENCES wordstill.corpus ON DELETE CASCADE,
    revision integer NOT NULL,
    signature uuid NOT NULL,                     -- a hash of text and forms
    text text COLLATE "C" NOT NULL,
    forms jsonb NOT NULL,
    frequency bigint NOT NULL,
    UNIQUE (corpus_id, revision, signature)
);

CREATE TABLE wordstill.pmi_table (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    term_id bigint NOT NULL REFERENCES wordstill.term ON DELETE CASCADE,
    floor integer NOT NULL,
    cap integer NOT NULL,
    depth integer NOT NULL,                      -- how many partners were asked for
    UNIQUE (term_id, floor, cap, depth)
);

CREATE TABLE wordstill.pmi_partner (
    pmi_table_id bigint NOT NULL REFERENCES wordstill.pmi_table ON DELETE CASCADE,
    rank integer NOT NULL,
    pmi real NOT NULL,
    partner text COLLATE "C" NOT NULL,
    sentence_ids bigint[] NOT NULL,
    PRIMARY KEY (pmi_table_id, rank)
);


-- A seeded sort key for anything that has a content hash.
CREATE FUNCTION wordstill.shuffle(hash bigint, term text, seed bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashint8extended(hash, hashtextextended(term COLLATE "C", seed));

-- The first k distinct sentences that hold one of `forms`, in the index's order from a seeded place.
-- Mentions in the term's ordinary case come first; the others follow if `other_case` is set.
-- Windows of the index are read until there are enough, so the cost follows k and not the frequency;
-- where few sentences qualify, the search ends after about 20,000 + 20 k entries.
CREATE FUNCTION wordstill.sample_forms(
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
    serials CONSTANT bigint := 10000000000;
    origin CONSTANT bigint := wordstill.shuffle(0, term, seed) & (places - 1);
    taken bigint[] := '{}';
    taken_hash bigint;
    want_ordinary boolean;
    excluded text;
    covered bigint;
    reach bigint;
    width bigint;
    low bigint;
    high bigint;
BEGIN
    draw := 0;
    FOREACH want_ordinary IN ARRAY CASE WHEN other_case THEN '{t,f}' ELSE '{t}' END::boolean[] LOOP
        excluded := CASE WHEN want_ordinary THEN 'other' ELSE 'ordinary' END;
        SELECT ceil(least(places, places * (1.2 * (k - draw) + 8) / greatest(sum(occurrences), 1))),
               ceil(least(places, places * (20.0 * k + 20000) / greatest(sum(occurrences), 1))) INTO width, reach
        FROM jsonb_to_recordset(forms) AS form (fit text, occurrences bigint) WHERE fit <> excluded;
        covered := 0;
        WHILE covered < reach AND draw < k LOOP
            low := (origin + covered) % places;
            high := low + least(width, reach - covered, places - low);
            FOR sentence_id, taken_hash, in_intro, tokens, first_token, last_token IN
                SELECT DISTINCT ON (entry / serials, hash)
                       sentence.id, hash, sentence.in_intro, sentence.tokens, at, at + cardinality(form.ids) - 1
                FROM jsonb_to_recordset(forms) AS form (ids integer[], anchor integer, fit text),
                LATERAL (
                    SELECT unnest(entries) AS entry FROM wordstill.posting
                    WHERE corpus_id = corpus AND token_id = form.anchor
                      AND last_entry >= low * serials AND first_entry < high * serials
                ) AS posted,
                LATERAL (
                    SELECT id, hash, in_intro, tokens, CASE
                        WHEN cardinality(form.ids) = 1 THEN array_position(tokens, form.anchor)
                        ELSE (SELECT min(i) FROM unnest(array_positions(tokens, form.ids[1])) AS i
                              WHERE tokens[i:i + cardinality(form.ids) - 1] = form.ids) END AS at
                    FROM wordstill.sentence
                    WHERE id = corpus * serials + entry % serials
                      AND NOT retired AND words BETWEEN min_words AND max_words
                    OFFSET 0
                ) AS sentence
                WHERE form.fit <> excluded AND entry >= low * serials AND entry < high * serials
                  AND at IS NOT NULL
                  AND (form.fit = 'ordinary' OR (form.fit = 'opening' AND at = 1)) = want_ordinary
                  AND (want_ordinary OR hash <> ALL (taken))
                ORDER BY entry / serials, hash, sentence.id, at
                LIMIT k - draw
            LOOP
                draw := draw + 1;
                ordinary := want_ordinary;
                IF want_ordinary THEN taken := taken || taken_hash; END IF;
                RETURN NEXT;
            END LOOP;
            covered := covered + high - low;
            IF high < places THEN width := width * 2; END IF;
        END LOOP;
    END LOOP;
END $$;

CREATE FUNCTION wordstill.sample_mentions(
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

-- The `depth` words with the highest PMI = ln(N n(w,c) / (n(w) n(c))), counting sentences, among those
-- that share at least `floor` sentences with the term. Above `cap` mentions (0: none), from a sample.
CREATE FUNCTION wordstill.compute_pmi(
    corpus integer, term text, forms jsonb, floor integer, cap integer, depth integer
) RETURNS TABLE (rank integer, partner text, pmi real, sentence_ids bigint[])
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 50
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
BEGIN RETURN QUERY
    WITH mention AS MATERIALIZED (
        SELECT sentence_id, tokens
        FROM wordstill.sample_forms(corpus, term, forms, 0, coalesce(nullif(cap, 0), 1e15::bigint), 0, 32767, false)
    ), by_token AS (
        SELECT token_id, array_agg(sentence_id) AS ids
        FROM (SELECT sentence_id, unnest(tokens) AS token_id FROM mention) AS pair
        GROUP BY token_id ORDER BY token_id
    ), by_word AS (
        SELECT (SELECT word_id FROM wordstill.token_count
                WHERE corpus_id = corpus AND token_id = by_token.token_id) AS word_id,
               wordstill.concatenate(ids) AS ids
        FROM by_token GROUP BY 1 HAVING sum(cardinality(ids)) >= floor
    ), own AS (
        SELECT word_id FROM jsonb_to_recordset(forms) AS form (ids integer[])
        JOIN wordstill.token_count ON corpus_id = corpus AND token_id = ANY (form.ids)
    ), candidate AS MATERIALIZED (
        SELECT word.text, word.sentences, ARRAY(SELECT DISTINCT unnest(ids)) AS ids
        FROM by_word,
        LATERAL (SELECT * FROM wordstill.word WHERE corpus_id = corpus AND id = word_id OFFSET 0) AS word
        WHERE word.is_lexical AND word_id NOT IN (TABLE own)
    )
    SELECT (row_number() OVER best_first)::integer, text,
           ln((SELECT sentences FROM wordstill.corpus WHERE id = compute_pmi.corpus)::float8 * cardinality(ids)
              / (SELECT count(*) FROM mention) / sentences)::real,
           ids
    FROM candidate WHERE cardinality(ids) >= floor
    WINDOW best_first AS (ORDER BY cardinality(ids)::float8 / sentences DESC, cardinality(ids) DESC, text)
    ORDER BY 1 LIMIT depth;
END $$;

CREATE AGGREGATE wordstill.concatenate(anycompatiblearray) (SFUNC = array_cat, STYPE = anycompatiblearray);


CREATE VIEW wordstill.corpora AS
SELECT name AS corpus, kind, language, revision, documents, sentences, words,
       (SELECT coalesce(jsonb_object_agg(reason, total), '{}')
        FROM (SELECT key AS reason, sum(value::bigint) AS total
              FROM (SELECT corpus.skipped UNION ALL
                    SELECT source.skipped FROM wordstill.source WHERE corpus_id = corpus.id) AS part (counts),
                   jsonb_each_text(counts)
              GROUP BY key) AS totals) AS skipped,
       ingested_at
FROM wordstill.corpus;

CREATE VIEW wordstill.documents AS
SELECT corpus.name AS corpus, user_id AS document_id, title, folded_title, score,
       document.sentences, first_sentence_id, document.id AS document_key
FROM wordstill.document JOIN wordstill.corpus ON corpus.id = corpus_id
WHERE retired_in IS NULL AND document.sentences > 0;

CREATE VIEW wordstill.redirects AS
SELECT corpus.name AS corpus, title, folded_title, target
FROM wordstill.redirect JOIN wordstill.corpus ON corpus.id = corpus_id;

-- LEFT JOINs, which the planner drops when no column needs them.
CREATE VIEW wordstill.sentences AS
SELECT corpus.name AS corpus, document.user_id AS document_id, document.title, in_intro, text,
       sentence.id AS sentence_id, (sentence.id - first_sentence_id + 1)::integer AS position,
       sentence.words, hash, tokens, sentence.document_id AS document_key
FROM wordstill.sentence
LEFT JOIN wordstill.document ON document.id = sentence.document_id
LEFT JOIN wordstill.corpus ON corpus.id = document.corpus_id
WHERE NOT retired;

CREATE VIEW wordstill.tokens AS
SELECT corpus.name AS corpus, token.id AS token_id, text AS token, folded, token.kind
FROM wordstill.token JOIN wordstill.corpus ON corpus.id = corpus_id;

CREATE VIEW wordstill.words AS
SELECT corpus.name AS corpus, text AS word, frequency, word.sentences, is_content, plurals
FROM wordstill.word JOIN wordstill.corpus ON corpus.id = corpus_id
WHERE is_lexical;

CREATE VIEW wordstill.mentions AS
SELECT corpus.name AS corpus, token.folded AS word, token.text AS token, sentence.id AS sentence_id,
       sentence.text AS sentence
FROM wordstill.corpus
JOIN wordstill.token ON token.corpus_id = corpus.id
JOIN wordstill.posting ON posting.corpus_id = corpus.id AND posting.token_id = token.id
CROSS JOIN unnest(entries) AS entry
JOIN wordstill.sentence ON sentence.id = corpus.id * 10000000000 + entry % 10000000000
WHERE NOT retired;

CREATE VIEW wordstill.terms AS
SELECT corpus.name AS corpus, term.id AS term_id, text AS term, frequency, forms
FROM wordstill.term JOIN wordstill.corpus ON corpus.id = corpus_id AND corpus.revision = term.revision;

CREATE VIEW wordstill.pmi AS
SELECT corpus, terms.term_id, term, floor, cap, depth, rank, partner,
       cardinality(sentence_ids) AS shared, pmi, sentence_ids
FROM wordstill.terms
JOIN wordstill.pmi_table ON pmi_table.term_id = terms.term_id
JOIN wordstill.pmi_partner ON pmi_table_id = pmi_table.id;
