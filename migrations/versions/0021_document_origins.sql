-- The absolute path of the file that a document was last read from, with links as they were named. It is in bytes,
-- since a file's name need not be text.
ALTER TABLE wordstill.document ADD path bytea;

-- The text of a retired document went on under another id. It is told from their sentences, and stored before
-- any are deleted, so that erasure still finds a document's earlier versions.
CREATE TABLE wordstill.succession (
    corpus_id integer NOT NULL REFERENCES wordstill.corpus ON DELETE CASCADE,
    key uuid NOT NULL,
    retired_in integer NOT NULL,
    successor_key uuid NOT NULL,
    successor_added_in integer NOT NULL,
    is_rename boolean NOT NULL,                  -- the successor is the same file under a new name
    PRIMARY KEY (corpus_id, key, retired_in, successor_key)
);
CREATE INDEX succession_successor ON wordstill.succession (successor_key);
