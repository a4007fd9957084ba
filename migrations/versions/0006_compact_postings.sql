-- The mention index, at 4 bytes an entry. A sentence's place is 29 bits of its hash, so the order of places is
-- random and depends on content alone. An entry is `level * 2^24 + the low 24 bits of the sentence's id`, and
-- `block` holds the id's other bits. Entries are sorted.
--   A frequent token has rows of its own, each for a range of places. The level, 0 to 127, says roughly where
--   in that range a sentence lies.
--   Rare tokens share a row, 32 of them under the key `-1 - token / 32`. The level is then `token % 32`.
ALTER TABLE wordstill.posting RENAME TO wide_posting;
CREATE TABLE wordstill.posting (
    corpus_id integer NOT NULL,
    key integer NOT NULL,
    last_place integer NOT NULL,
    first_place integer NOT NULL,
    block bigint NOT NULL,
    entries integer[] NOT NULL
);

INSERT INTO wordstill.posting (corpus_id, key, last_place, first_place, block, entries)
SELECT corpus_id, token_id, last_place, first_place, narrow.*
FROM wordstill.wide_posting,
LATERAL (SELECT last_entry / 10000000000 AS last_place, first_entry / 10000000000 AS first_place) AS covered,
LATERAL (
    SELECT id >> 24, array_agg(((level << 24) + (id & 16777215))::integer ORDER BY level, id)
    FROM (SELECT corpus_id * 10000000000 + entry % 10000000000 AS id,
                 (entry / 10000000000 - first_place) * 128 / (last_place - first_place + 1) AS level
          FROM unnest(entries) AS entry) AS listed
    GROUP BY 1
) AS narrow;
CREATE INDEX posting_key ON wordstill.posting (corpus_id, key, last_place, first_place);
-- With no primary key, a server that publishes all tables would refuse deletions.
ALTER TABLE wordstill.posting REPLICA IDENTITY FULL;

-- These grow only at their ends, so they need no spare room.
ALTER INDEX wordstill.posting_key SET (fillfactor = 100);
ALTER INDEX wordstill.sentence_pkey SET (fillfactor = 100);
ALTER INDEX wordstill.token_pkey SET (fillfactor = 100);
ALTER INDEX wordstill.token_count_pkey SET (fillfactor = 100);
ALTER INDEX wordstill.word_pkey SET (fillfactor = 100);
-- Statistics on arrays are slow to gather, and no plan needs these.
ALTER TABLE wordstill.posting ALTER entries SET STATISTICS 0;
ALTER TABLE wordstill.sentence ALTER tokens SET STATISTICS 0;

-- The sentences of a token whose place is in [low, high), and a few others of the same token.
CREATE FUNCTION wordstill.posted(corpus integer, token integer, low integer, high integer)
RETURNS TABLE (sentence_id bigint) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT (block << 24) + (unnest(entries[width_bucket((first_level << 24) - 1, entries) + 1
                                           : width_bucket((last_level << 24) + 16777215, entries)]) & 16777215)
    FROM (
        SELECT block, entries,
               ((greatest(low, first_place) - first_place) * 128::bigint / (last_place - first_place + 1))::integer,
               ((least(high - 1, last_place) - first_place) * 128::bigint / (last_place - first_place + 1))::integer
        FROM wordstill.posting
        WHERE corpus_id = corpus AND key = token AND last_place >= low AND first_place < high
        UNION ALL
        SELECT block, entries, token % 32, token % 32
        FROM wordstill.posting WHERE corpus_id = corpus AND key = -1 - token / 32
    ) AS chunk (block, entries, first_level, last_level)
$$;

-- Without `posted`, which would need rights on the tables themselves.
CREATE OR REPLACE VIEW wordstill.mentions AS
SELECT corpus.name AS corpus, token.folded AS word, token.text AS token, sentence.id AS sentence_id,
       sentence.text AS sentence
FROM wordstill.corpus
JOIN wordstill.token ON token.corpus_id = corpus.id
CROSS JOIN unnest(ARRAY[token.id, -1 - token.id / 32]) AS wanted (key)
JOIN wordstill.posting ON posting.corpus_id = corpus.id AND posting.key = wanted.key
JOIN unnest(entries) AS entry ON posting.key > 0 OR entry >> 24 = token.id % 32
JOIN wordstill.sentence ON sentence.id = (block << 24) + (entry & 16777215)
WHERE NOT retired;

-- Roles that could read the old table can read the new.
DO $$
DECLARE
    reader text;
BEGIN
    FOR reader IN
        SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
        FROM pg_class, aclexplode(relacl) WHERE oid = 'wordstill.wide_posting'::regclass AND privilege_type = 'SELECT'
    LOOP
        EXECUTE 'GRANT SELECT ON wordstill.posting TO ' || reader;
    END LOOP;
END $$;
DROP TABLE wordstill.wide_posting;

-- As in 0001, through `posted`.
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
                    OFFSET 0
                ) AS sentence
                WHERE form.fit <> excluded AND at IS NOT NULL
                  AND (form.fit = 'ordinary' OR (form.fit = 'opening' AND at = 1)) = want_ordinary
                  AND (want_ordinary OR hash <> ALL (taken))
                ORDER BY hash & (places - 1), hash, sentence.id, at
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
