-- Mark the private functions as Wordstill's own, so that an upgrade drops any that has no file.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'add_width', 'compute_pmi', 'concatenate', 'count_collocates', 'expansions_of', 'find_judged_space',
        'find_lines', 'find_patterns', 'find_scope', 'find_space', 'find_terms', 'find_word', 'match_pattern',
        'posted', 'sample_forms', 'search', 'split_spelling', 'split_text', 'stemmer', 'word_by_stem'
    ] LOOP
        EXECUTE format('COMMENT ON ROUTINE wordstill.%I IS %L', name, 'Wordstill''s definition 0');
    END LOOP;
END $$;

-- Spellings without accents, hyphens and spaces, so that a search finds a term however it is typed.
CREATE INDEX space_word_search_key ON wordstill.space_word ((space_id + 0),
    (normalize(regexp_replace(normalize(translate(word, 'øłđ -', 'old'), NFD), '[\u0300-\u036f]', '', 'g'))));
CREATE INDEX space_alias_search_key ON wordstill.space_alias ((space_id + 0),
    (normalize(regexp_replace(normalize(translate(alias, 'øłđ -', 'old'), NFD), '[\u0300-\u036f]', '', 'g'))));
CREATE INDEX verdict_search_key ON wordstill.verdict ((space || ''),
    (normalize(regexp_replace(normalize(translate(headword, 'øłđ -', 'old'), NFD), '[\u0300-\u036f]', '', 'g'))));

-- One scan of this tells which of an entry's neighbours are rejected everywhere.
CREATE INDEX verdict_everywhere ON wordstill.verdict (space, headword) WHERE neighbour_headword = '';

ALTER TABLE wordstill.verdict ADD decided_by text;  -- none for those that are older than this column

-- What each action said of each pair. `verdict` holds, for each pair, the latest of these rows that is not undone.
CREATE TABLE wordstill.verdict_change (
    space text COLLATE "C" NOT NULL,
    action integer NOT NULL,                     -- counts up within a space's name
    word text COLLATE "C" NOT NULL,
    neighbour text COLLATE "C" NOT NULL,
    is_accepted boolean,                         -- none for a withdrawal
    relation text,
    decided_at timestamptz NOT NULL,
    decided_by text,
    browser uuid,                                -- the one that may still undo the action
    undone_at timestamptz,
    PRIMARY KEY (space, action, word, neighbour)
);
CREATE INDEX verdict_change_pair ON wordstill.verdict_change (space, word, neighbour, action);
INSERT INTO wordstill.verdict_change (space, action, word, neighbour, is_accepted, relation, decided_at)
SELECT space, dense_rank() OVER (PARTITION BY space ORDER BY decided_at), word, neighbour, is_accepted, relation, decided_at
FROM wordstill.verdict;

-- A pair that one reviewer has been shown, and that others pass over for a while.
CREATE TABLE wordstill.review_lease (
    pair bigint PRIMARY KEY,                     -- a hash of the space's name and the two headwords
    browser uuid NOT NULL,
    expires_at timestamptz NOT NULL
);

-- False for a phrase's plural that never occurs. Look-ups find it, but entries and exports leave it out.
ALTER TABLE wordstill.space_alias ADD is_listed boolean NOT NULL DEFAULT true;

-- In such a corpus, a plural with capitals may have been taken for a name.
-- Telling a name from a plural takes a pass over the sentences, so it is left to the next ingest or update.
ALTER TABLE wordstill.corpus ADD needs_recount boolean NOT NULL DEFAULT false;

UPDATE wordstill.corpus SET needs_recount = true
WHERE language = 'en' AND EXISTS (
    SELECT FROM wordstill.token AS plural
    JOIN wordstill.token_count ON token_count.corpus_id = corpus.id AND token_id = plural.id
    JOIN wordstill.word ON word.corpus_id = corpus.id AND word.id = word_id AND word.text = plural.folded
    JOIN wordstill.token AS singular ON singular.corpus_id = corpus.id AND singular.folded IN (
        left(plural.folded, -1), regexp_replace(plural.folded, 'es$', ''), regexp_replace(plural.folded, 'ies$', 'y'))
    WHERE plural.corpus_id = corpus.id AND singular.folded <> plural.folded
      AND plural.text ~ '^[A-Z].{2,}[sS]$|^[A-Z]{2}s$');
