-- Earlier releases judged on a scale on which a sure synonym has 0.95.
ALTER TABLE wordstill.space ADD COLUMN min_confidence float8 NOT NULL DEFAULT 0.95;

-- Sentences are cited by id, so their text goes when their document does.
CREATE TABLE wordstill.word_fact (
    space_id integer REFERENCES wordstill.space ON DELETE CASCADE, word text COLLATE "C",
    label text NOT NULL, is_term boolean NOT NULL, score real NOT NULL, definition_id bigint, example_id bigint,
    PRIMARY KEY (space_id, word)
);

CREATE TABLE wordstill.concept (
    space_id integer REFERENCES wordstill.space ON DELETE CASCADE, id text COLLATE "C",
    labels text[] NOT NULL, headwords text[] NOT NULL, frequency bigint, score real, definition_id bigint, example_id bigint,
    PRIMARY KEY (space_id, id)
);

CREATE TABLE wordstill.concept_link (
    space_id integer REFERENCES wordstill.space ON DELETE CASCADE,
    concept_id text COLLATE "C", relation text, other_id text COLLATE "C", confidence real NOT NULL,
    PRIMARY KEY (space_id, concept_id, relation, other_id)
);
CREATE INDEX concept_link_other ON wordstill.concept_link (space_id, other_id);

CREATE TABLE wordstill.imported_word (
    space_id integer REFERENCES wordstill.space ON DELETE CASCADE,
    word text COLLATE "C", concept_id text COLLATE "C", position integer NOT NULL,
    PRIMARY KEY (space_id, word, concept_id)
);

-- An imported thesaurus belongs to a space's name, so it outlasts rebuilds.
CREATE TABLE wordstill.imported_thesaurus (
    space text COLLATE "C" PRIMARY KEY, base_uri text, graph text NOT NULL, deleted_ids text[] NOT NULL
);

CREATE TABLE wordstill.imported_concept (
    space text COLLATE "C", id text COLLATE "C", label text NOT NULL, alternatives text[] NOT NULL DEFAULT '{}',
    definition text, example text, definition_source text, example_source text, spellings text[],
    PRIMARY KEY (space, id)
);

CREATE TABLE wordstill.imported_link (
    space text COLLATE "C", concept_id text COLLATE "C", relation text, other_id text COLLATE "C",
    PRIMARY KEY (space, concept_id, relation, other_id)
);
CREATE INDEX imported_link_other ON wordstill.imported_link (space, other_id);
