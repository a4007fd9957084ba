-- False in all the sentences of documents that earlier releases stored.
ALTER TABLE wordstill.sentence ADD opens_paragraph boolean NOT NULL DEFAULT false;

CREATE INDEX space_alias_word ON wordstill.space_alias (space_id, word);

-- One way in which a word or phrase is written: `length` tokens, with the token `anchor` at `anchor_place`, counting
-- from 0. `codes` lists the tokens that may stand at each place, as place * 2^32 + token. `occurrences` is the anchor's.
CREATE TYPE wordstill.pattern AS (
    anchor integer, anchor_place integer, length integer, codes bigint[], occurrences bigint);

-- The corpus to read, and the space whose forms of a word count as that word, if there is one.
CREATE FUNCTION wordstill.find_scope(corpus text, space text, OUT corpus_id integer, OUT space_id integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF space IS NOT NULL THEN space_id := wordstill.find_space(space); END IF;
    SELECT own.id INTO corpus_id FROM wordstill.corpus AS own
    WHERE revision > 0 AND CASE
        WHEN $1 IS NOT NULL THEN own.name = $1 COLLATE "C"
        WHEN $2 IS NOT NULL THEN own.id = (SELECT s.corpus_id FROM wordstill.space AS s WHERE s.id = space_id)
        ELSE kind = 'text' END
    ORDER BY ingested_at DESC, own.id DESC LIMIT 1;
    IF corpus_id IS NULL THEN
        RAISE undefined_object USING
            MESSAGE = coalesce('no corpus is named ' || quote_literal($1), 'the space ' || $2 || ' has no corpus',
                               'the store has no corpus yet'),
            HINT = 'wordstill.corpora lists the corpora.';
    END IF;
    space_id := coalesce(space_id, (
        SELECT s.id FROM wordstill.space AS s JOIN wordstill.default_space USING (name)
        WHERE published_at IS NOT NULL AND s.corpus_id = find_scope.corpus_id));
END $$;

-- The ways in which a folded spelling can be cut into tokens of a corpus. It is cut at spaces and, where what lies
-- between them is no token, also beside a mark or a letter of a script without spaces.
CREATE FUNCTION wordstill.split_spelling(corpus integer, spelling text) RETURNS SETOF text[]
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1 AS $$
    WITH RECURSIVE split (rest, pieces) AS (
        SELECT spelling COLLATE "C", '{}'::text[] COLLATE "C" WHERE length(spelling) BETWEEN 1 AND 200
        UNION ALL
        (SELECT ltrim(substr(rest, cut + 1)), pieces || left(rest, cut)
         FROM split, split_part(rest, ' ', 1) AS chunk, generate_series(1, length(chunk)) AS cut
         WHERE CASE WHEN cut = length(chunk) OR substr(chunk, cut, 2) ~ '[^a-z0-9\u0080-\u0dff]' AND NOT EXISTS (
                        SELECT FROM wordstill.token WHERE folded = chunk AND corpus_id + 0 = corpus OFFSET 0)
               THEN EXISTS (SELECT FROM wordstill.token WHERE folded = left(rest, cut) AND corpus_id + 0 = corpus OFFSET 0)
               END
         ORDER BY length(rest) - cut, 2 LIMIT 16)
    )
    SELECT pieces FROM split WHERE rest = ''
$$;

-- The patterns of a word or phrase, in any case. Unless `exact`, they include its singular and plurals, and the forms
-- that the space pools with it. A name that looks like a plural (Windows) is a word of its own.
CREATE FUNCTION wordstill.find_patterns(corpus integer, space integer, typed text, exact boolean)
RETURNS wordstill.pattern[]
LANGUAGE plpgsql STABLE PARALLEL SAFE
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    own CONSTANT text COLLATE "C" := (
        SELECT wordstill.fold(btrim(regexp_replace(typed, '\s+', ' ', 'g')), language, rules)
        FROM wordstill.corpus AS c WHERE id = corpus);
    means_name CONSTANT boolean := (
        SELECT count(DISTINCT word_id) > 1 AND (
            bool_or(is_name AND text = typed) OR 3 * sum(occurrences * is_name::integer) > 2 * sum(occurrences))
        FROM wordstill.token, LATERAL (
            SELECT * FROM wordstill.token_count WHERE corpus_id = corpus AND token_id = token.id OFFSET 0) AS counted
        WHERE token.corpus_id + 0 = corpus AND folded = own);
    is_alone CONSTANT boolean := exact OR means_name;
    headword CONSTANT text COLLATE "C" := CASE WHEN NOT is_alone THEN wordstill.find_word(space, own) END;
BEGIN RETURN ARRAY(
    WITH split AS (
        SELECT row_number() OVER () AS number, pieces
        FROM (SELECT own UNION SELECT headword UNION
              SELECT alias FROM wordstill.space_alias WHERE space_id = space AND word = headword
                  AND NOT EXISTS (SELECT FROM wordstill.space_word WHERE space_id = space AND word = alias OFFSET 0)
             ) AS listed (spelling), wordstill.split_spelling(corpus, spelling) AS pieces
    ), slot AS (
        SELECT number, cardinality(pieces) AS length, place::integer - 1 AS place, token.id, token.kind, occurrences
        FROM split, unnest(pieces) WITH ORDINALITY AS listed (piece, place), LATERAL (
            SELECT piece
            UNION
            SELECT unnest(word.plurals || word.text) FROM wordstill.token AS same, LATERAL (
                SELECT * FROM wordstill.word WHERE corpus_id = corpus AND id = (
                    SELECT word_id FROM wordstill.token_count WHERE corpus_id = corpus AND token_id = same.id) OFFSET 0
            ) AS word
            WHERE same.folded = piece COLLATE "C" AND same.corpus_id + 0 = corpus
              AND place = cardinality(pieces) AND NOT is_alone
        ) AS allowed (spelling), LATERAL (
            SELECT id, kind, occurrences, is_name, min(word_id) OVER () < max(word_id) OVER () AS has_two_words
            FROM wordstill.token, LATERAL (
                SELECT * FROM wordstill.token_count WHERE corpus_id = corpus AND token_id = token.id OFFSET 0) AS counted
            WHERE folded = spelling COLLATE "C" AND token.corpus_id + 0 = corpus
        ) AS token
        WHERE exact OR cardinality(pieces) > 1 OR NOT has_two_words OR is_name = means_name
    ), rarest AS (
        -- The index has no marks.
        SELECT DISTINCT ON (number) number, place FROM slot WHERE kind <> 'mark'
        GROUP BY number, place ORDER BY number, sum(occurrences), place
    )
    SELECT DISTINCT (
        id, place, length,
        ARRAY(SELECT (other.place::bigint << 32) + other.id FROM slot AS other
              WHERE other.number = slot.number AND slot.length > 1 ORDER BY 1),
        occurrences)::wordstill.pattern
    FROM slot JOIN rarest USING (number, place));
END $$;

-- Where a pattern stands among a sentence's tokens, counting from 1.
CREATE FUNCTION wordstill.match_pattern(tokens integer[], pattern wordstill.pattern)
RETURNS TABLE (first_token integer, last_token integer) LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 1 AS $$
    SELECT first, first + pattern.length - 1
    FROM (SELECT unnest(array_positions(tokens, pattern.anchor)) - pattern.anchor_place) AS found (first)
    WHERE pattern.length = 1 OR NOT EXISTS (
        SELECT FROM generate_series(0, pattern.length - 1) AS place
        WHERE ((place::bigint << 32) + tokens[first + place] = ANY (pattern.codes)) IS NOT TRUE)
$$;

-- The first `k` mentions of `own` in the index's random order, and how many there are in all. If `other` is given, it
-- must stand at `side`: 'before' or 'after' the mention within `reach` tokens, or anywhere in the 'sentence'.
-- Only the rarer one's sentences are read, and only until there are enough, so `total` may be an estimate.
CREATE FUNCTION wordstill.find_lines(
    corpus integer, own wordstill.pattern[], other wordstill.pattern[], side text, reach integer, k bigint,
    OUT sentence_ids bigint[], OUT first_tokens integer[], OUT last_tokens integer[],
    OUT total bigint, OUT is_estimate boolean
) LANGUAGE plpgsql STABLE PARALLEL SAFE
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    places CONSTANT bigint := 1 << 29;
    own_uses CONSTANT bigint := (SELECT coalesce(sum(occurrences), 0) FROM unnest(own));
    other_uses CONSTANT bigint := (SELECT coalesce(sum(occurrences), 0) FROM unnest(other));
    is_swapped CONSTANT boolean := other IS NOT NULL AND other_uses < own_uses;
    rarer CONSTANT wordstill.pattern[] := CASE WHEN is_swapped THEN other ELSE own END;
    commoner CONSTANT wordstill.pattern[] := CASE WHEN is_swapped THEN own ELSE other END;
    needed CONSTANT integer[] := (SELECT array_agg(anchor) FROM unnest(commoner));
    width bigint := least(places, ceil(places * (1.1 * k + 20) / greatest(CASE WHEN is_swapped THEN other_uses ELSE own_uses END, 1)));
    low bigint := 0;
    high bigint;
BEGIN
    IF side IS NULL OR side NOT IN ('before', 'after', 'sentence') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a position is before, after or sentence';
    END IF;
    total := 0;
    WHILE low < places AND total <= k LOOP
        high := least(low + width, places);
        SELECT sentence_ids || array_agg(id), first_tokens || array_agg(first), last_tokens || array_agg(last),
               total + count(*)
        INTO sentence_ids, first_tokens, last_tokens, total
        FROM (
            SELECT DISTINCT ON (hash & (places - 1), id, first) id, first, last
            FROM unnest(rarer) AS one,
                 wordstill.posted(corpus, one.anchor, low::integer, high::integer),
                 LATERAL (SELECT id, hash, tokens FROM wordstill.sentence
                          WHERE id = sentence_id AND hash & (places - 1) BETWEEN low AND high - 1 AND NOT retired
                            AND (other IS NULL OR tokens && needed) OFFSET 0) AS sentence,
                 wordstill.match_pattern(tokens, one) AS rare,
                 LATERAL (
                     SELECT rare.first_token, rare.last_token WHERE other IS NULL
                     UNION ALL
                     SELECT first, last
                     FROM (SELECT listed FROM unnest(commoner) AS listed WHERE anchor = ANY (tokens) OFFSET 0) AS present (another),
                          wordstill.match_pattern(tokens, another) AS common,
                          LATERAL (SELECT rare.*, common.* WHERE NOT is_swapped
                                   UNION ALL
                                   SELECT common.*, rare.* WHERE is_swapped) AS pair (first, last, other_first, other_last)
                     WHERE other IS NOT NULL AND CASE side
                         WHEN 'before' THEN first - other_last BETWEEN 1 AND reach
                         WHEN 'after' THEN other_first - last BETWEEN 1 AND reach
                         ELSE other_last < first OR other_first > last END
                 ) AS mention (first, last)
            ORDER BY hash & (places - 1), id, first, last DESC
        ) AS line;
        low := high;
        width := least(width * 2, ceil(low * (1.1 * k + 20 - total) / greatest(total, 1)));
    END LOOP;
    sentence_ids := sentence_ids[:least(k, total)];
    first_tokens := first_tokens[:least(k, total)];
    last_tokens := last_tokens[:least(k, total)];
    is_estimate := low < places AND (other IS NOT NULL OR EXISTS (SELECT FROM unnest(own) WHERE length > 1));
    total := CASE WHEN is_estimate THEN total::numeric * places / low WHEN low < places THEN own_uses ELSE total END;
END $$;

-- A word's mentions, a line each. `sort` is 'random', 'document', 'left' or 'right'. Any order but the first is that of
-- a random `sample` of the lines, or of all if that is 0.
CREATE FUNCTION wordstill.concordance(
    word text, n bigint DEFAULT 20, sort text DEFAULT 'random', containing text DEFAULT NULL,
    side text DEFAULT 'sentence', reach integer DEFAULT 3, skip bigint DEFAULT 0, sample bigint DEFAULT 500,
    exact boolean DEFAULT false, corpus text DEFAULT NULL, space text DEFAULT NULL
) RETURNS TABLE (
    line bigint, before text, keyword text, after text, source text, sentence_id bigint, total bigint, is_estimate boolean
) LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 20
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    chosen CONSTANT record := wordstill.find_scope(corpus, space);
    sorted CONSTANT bigint := coalesce(nullif(sample, 0), 1e15);
    own CONSTANT wordstill.pattern[] := wordstill.find_patterns(chosen.corpus_id, chosen.space_id, word, exact);
    lines record;
BEGIN
    IF sort IS NULL OR sort NOT IN ('random', 'document', 'left', 'right') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a concordance is sorted by random, document, left or right';
    END IF;
    lines := wordstill.find_lines(
        chosen.corpus_id, own,
        CASE WHEN containing IS NOT NULL THEN wordstill.find_patterns(chosen.corpus_id, chosen.space_id, containing, false) END,
        side, reach,
        CASE WHEN sort <> 'random' THEN sorted
             -- The index knows a single word's total. Any other is estimated from 200 lines, unless all are asked for.
             WHEN containing IS NULL AND NOT EXISTS (SELECT FROM unnest(own) WHERE length > 1) THEN skip + coalesce(n, 1e15)
             ELSE greatest(CASE sample WHEN 0 THEN sorted ELSE 200 END, skip + coalesce(n, 1e15)) END::bigint);
    RETURN QUERY
    WITH page AS (
        SELECT row_number() OVER (ORDER BY key, draw) AS line, id, first, last
        FROM unnest(lines.sentence_ids, lines.first_tokens, lines.last_tokens) WITH ORDINALITY AS listed (id, first, last, draw),
             LATERAL (SELECT CASE sort WHEN 'random' THEN NULL WHEN 'document' THEN ARRAY[id::text] ELSE (
                 SELECT ARRAY[(SELECT folded FROM wordstill.token WHERE corpus_id = chosen.corpus_id AND token.id = tokens[place + step]),
                              (SELECT folded FROM wordstill.token WHERE corpus_id = chosen.corpus_id AND token.id = tokens[place + 2 * step]),
                              (SELECT folded FROM wordstill.token WHERE corpus_id = chosen.corpus_id AND token.id = tokens[place + 3 * step])]
                 FROM wordstill.sentence,
                      LATERAL (SELECT CASE sort WHEN 'left' THEN first ELSE last END,
                                      CASE sort WHEN 'left' THEN -1 ELSE 1 END) AS outward (place, step)
                 WHERE sentence.id = listed.id) END COLLATE "C" OFFSET 0) AS ordered (key)
        ORDER BY 1 OFFSET skip LIMIT n
    )
    SELECT line, left(text, start), substr(text, start + 1, stop - start), substr(text, stop + 1),
           (SELECT coalesce(nullif(title, ''), user_id) FROM wordstill.document WHERE document.id = document_id),
           page.id, lines.total, lines.is_estimate
    FROM page, LATERAL (SELECT * FROM wordstill.sentence WHERE sentence.id = page.id OFFSET 0) AS sentence,
    LATERAL (
        -- Tokens hold all of the text but its spaces.
        SELECT coalesce(sum(size) FILTER (WHERE place < first), 0), sum(size)
        FROM (SELECT place, (SELECT length(token.text) FROM wordstill.token
                             WHERE corpus_id = chosen.corpus_id AND token.id = tokens[place])
              FROM generate_series(1, last) AS place OFFSET 0) AS sized (place, size)
    ) AS letters (before, through),
    LATERAL (
        SELECT (letters.before + count(*) FILTER (WHERE place - number <= letters.before))::integer,
               (through + count(*) FILTER (WHERE place - number < through))::integer
        FROM unnest(array_positions(string_to_array(text, NULL), ' ')) WITH ORDINALITY AS spaces (place, number)
    ) AS span (start, stop)
    ORDER BY line;
END $$;

-- The content words that stand at `side` of a word, in a `sample` of its mentions. `shared` counts the mentions in the
-- sample, and the scores scale that up to the corpus. With f for frequencies, logDice is
-- 14 + log2(2 f(both) / (f(word) + f(collocate))), and PMI is ln(observed / expected).
CREATE FUNCTION wordstill.count_collocates(
    corpus integer, space integer, typed text, side text, reach integer, sample bigint, least_shared integer
) RETURNS TABLE (collocate text, shared bigint, frequency bigint, pmi float8, logdice float8, total bigint, scale float8)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 200
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    own CONSTANT wordstill.pattern[] := wordstill.find_patterns(corpus, space, typed, false);
    own_tokens CONSTANT integer[] := ARRAY(
        SELECT (code & 4294967295)::integer FROM unnest(own), unnest(codes || anchor::bigint) AS code);
    lines CONSTANT record := wordstill.find_lines(corpus, own, NULL, side, reach, coalesce(nullif(sample, 0), 1e15)::bigint);
    factor CONSTANT float8 := lines.total::float8 / nullif(cardinality(lines.sentence_ids), 0);
    windows CONSTANT float8 := (
        SELECT CASE side WHEN 'sentence' THEN sentences ELSE words::float8 / greatest(reach, 1) END
        FROM wordstill.corpus AS c WHERE id = corpus);
BEGIN RETURN QUERY
    WITH by_token AS (
        SELECT token_id, array_agg(line) AS mentions
        FROM (SELECT line, unnest((
                  SELECT CASE side WHEN 'before' THEN tokens[first - reach : first - 1]
                                   WHEN 'after' THEN tokens[last + 1 : last + reach] ELSE tokens END
                  FROM wordstill.sentence WHERE sentence.id = listed.id)) AS token_id
              FROM unnest(lines.sentence_ids, lines.first_tokens, lines.last_tokens)
                   WITH ORDINALITY AS listed (id, first, last, line)) AS pair
        GROUP BY token_id HAVING token_id <> ALL (own_tokens) ORDER BY token_id
    ), by_word AS (
        SELECT (SELECT word_id FROM wordstill.token_count WHERE corpus_id = corpus AND token_id = by_token.token_id) AS word_id,
               wordstill.concatenate(mentions) AS mentions
        FROM by_token GROUP BY 1
    ), by_headword AS (
        SELECT coalesce((SELECT word FROM wordstill.space_alias WHERE space_id = space AND alias = listed.text
                         AND NOT EXISTS (SELECT FROM wordstill.space_word WHERE space_id = space AND word = listed.text OFFSET 0)),
                        listed.text) AS headword,
               sum(listed.frequency) AS seen, wordstill.concatenate(mentions) AS mentions
        FROM by_word, LATERAL (SELECT * FROM wordstill.word WHERE corpus_id = corpus AND id = word_id OFFSET 0) AS listed
        WHERE is_content OR is_lexical AND listed.text ~ '[0-9_]'
        GROUP BY 1 HAVING sum(cardinality(mentions)) >= least_shared
    ), counted AS MATERIALIZED (
        SELECT headword, (SELECT count(DISTINCT line) FROM unnest(mentions) AS line) AS shared,
               greatest(seen::bigint, (
                   SELECT frequency FROM wordstill.space_word WHERE space_id = space AND word = headword
                   AND (SELECT corpus_id FROM wordstill.space AS s WHERE id = space) = corpus)) AS frequency
        FROM by_headword
    )
    SELECT headword COLLATE "default", shared, frequency, ln(together * windows / lines.total / frequency),
           14 + ln(2 * together / (lines.total + frequency)) / ln(2), lines.total, factor
    FROM counted, least(shared * factor, frequency) AS together
    WHERE shared >= least_shared;
END $$;

-- A word's `k` strongest collocates by `measure`: 'logdice' or 'pmi'. PMI favours rare words, so by default it asks for
-- 5 shared mentions, and logDice for 2.
CREATE FUNCTION wordstill.collocates(
    word text, k integer DEFAULT 20, side text DEFAULT 'sentence', measure text DEFAULT 'logdice',
    reach integer DEFAULT 3, least_shared integer DEFAULT NULL, sample bigint DEFAULT 2000,
    corpus text DEFAULT NULL, space text DEFAULT NULL
) RETURNS TABLE (rank bigint, collocate text, pmi float8, shared bigint, logdice float8)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 20 AS $$
#variable_conflict use_column
BEGIN
    IF measure IS NULL OR measure NOT IN ('logdice', 'pmi') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a measure is logdice or pmi';
    END IF;
    RETURN QUERY
    SELECT row_number() OVER (ORDER BY round(CASE measure WHEN 'pmi' THEN pmi ELSE logdice END::numeric, 9) DESC,
                                       shared DESC, collocate COLLATE "C"),
           collocate, round(pmi::numeric, 5)::float8, shared, round(logdice::numeric, 5)::float8
    FROM wordstill.find_scope(corpus, space),
         wordstill.count_collocates(corpus_id, space_id, word, side, reach, sample,
                                    coalesce(least_shared, CASE measure WHEN 'pmi' THEN 5 ELSE 2 END))
    ORDER BY 1 LIMIT k;
END $$;

-- The collocates that tell two words apart: up to `k` that go with the first, and then as many that go with the second.
-- `difference` is that of the two logDice. One that is never seen with a word counts as seen half a time.
CREATE FUNCTION wordstill.contrast(
    first text, second text, k integer DEFAULT 10, side text DEFAULT 'sentence', reach integer DEFAULT 3,
    least_shared integer DEFAULT 3, sample bigint DEFAULT 2000, corpus text DEFAULT NULL, space text DEFAULT NULL
) RETURNS TABLE (
    collocate text, first_shared bigint, second_shared bigint, first_logdice float8, second_logdice float8, difference float8
) LANGUAGE sql STABLE PARALLEL SAFE ROWS 20 AS $$
    WITH chosen AS MATERIALIZED (
        SELECT * FROM wordstill.find_scope(corpus, space)
    ), one AS MATERIALIZED (
        SELECT counted.* FROM chosen, wordstill.count_collocates(corpus_id, space_id, first, side, reach, sample, 1) AS counted
    ), other AS MATERIALIZED (
        SELECT counted.* FROM chosen, wordstill.count_collocates(corpus_id, space_id, second, side, reach, sample, 1) AS counted
    ), joined AS (
        SELECT collocate, coalesce(one.shared, 0) AS first_shared, coalesce(other.shared, 0) AS second_shared,
               one.logdice AS first_logdice, other.logdice AS second_logdice,
               coalesce(one.logdice, 14 + ln((SELECT max(scale) FROM one) / ((SELECT max(total) FROM one) + other.frequency)) / ln(2))
               - coalesce(other.logdice, 14 + ln((SELECT max(scale) FROM other) / ((SELECT max(total) FROM other) + one.frequency)) / ln(2))
               AS difference
        FROM one FULL JOIN other USING (collocate)
        WHERE collocate NOT IN (SELECT coalesce(wordstill.find_word(space_id, own), wordstill.fold(own))
                                FROM chosen, unnest(ARRAY[first, second]) AS own)
    )
    SELECT collocate, first_shared, second_shared, round(first_logdice::numeric, 5)::float8,
           round(second_logdice::numeric, 5)::float8, round(difference::numeric, 5)::float8
    FROM (
        SELECT *, row_number() OVER (PARTITION BY difference > 0 ORDER BY abs(difference) DESC, collocate COLLATE "C") AS place
        FROM joined
        WHERE difference > 0 AND first_shared >= least_shared OR difference < 0 AND second_shared >= least_shared
    ) AS ranked
    WHERE place <= k ORDER BY difference < 0, place
$$;
