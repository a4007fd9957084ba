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
