-- Files of vectors give no frequencies, but list the most frequent word first.
ALTER TABLE wordstill.space_word ADD position integer;

-- Such a word was not asked for, and is there for a later step to learn from.
ALTER TABLE wordstill.space_word ADD is_support boolean NOT NULL DEFAULT false;

-- What a step learned, so that it can place a word that it has not seen.
CREATE TABLE wordstill.transform (
    space_id integer NOT NULL REFERENCES wordstill.space ON DELETE CASCADE,
    name text COLLATE "C" NOT NULL,
    content bytea NOT NULL,                      -- one array, in NumPy's .npy format
    PRIMARY KEY (space_id, name)
);
ALTER TABLE wordstill.transform ALTER content SET STORAGE EXTERNAL;

-- A parent that has since been replaced or removed keeps its name, and is not current.
CREATE VIEW wordstill.lineage AS
SELECT space.name AS space, position + 1 AS position, recipe -> 'from' -> position ->> 'space' AS parent,
       parent_id IS NOT NULL AS is_current
FROM wordstill.space
JOIN wordstill.space_parent ON space_id = space.id
WHERE published_at IS NOT NULL;
