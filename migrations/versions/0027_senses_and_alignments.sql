-- These belong to a space's name, so they outlast rebuilds. `as_of` is when that space had been published.
CREATE TABLE wordstill.sense (
    space text COLLATE "C", word text COLLATE "C", sense smallint,
    corpus_id integer NOT NULL REFERENCES wordstill.corpus ON DELETE CASCADE, as_of timestamptz NOT NULL,
    neighbours text[] NOT NULL, collocates text[] NOT NULL, embedding halfvec NOT NULL,
    PRIMARY KEY (space, word, sense)
);

CREATE TABLE wordstill.sense_mention (
    space text COLLATE "C", word text COLLATE "C", sense smallint, rank integer,
    sentence_id bigint NOT NULL, span_start smallint NOT NULL, span_end smallint NOT NULL,
    PRIMARY KEY (space, word, sense, rank), FOREIGN KEY (space, word, sense) REFERENCES wordstill.sense ON DELETE CASCADE
);

CREATE TABLE wordstill.alignment (
    space text COLLATE "C", other text COLLATE "C", as_of timestamptz NOT NULL,
    model text, centre real[] NOT NULL, rotation real[] NOT NULL,
    PRIMARY KEY (space, other)
);

CREATE TABLE wordstill.counterpart (
    space text COLLATE "C", other text COLLATE "C", word text COLLATE "C",
    neighbours text[] NOT NULL, scores real[] NOT NULL, confidences real[] NOT NULL,
    PRIMARY KEY (space, other, word), FOREIGN KEY (space, other) REFERENCES wordstill.alignment ON DELETE CASCADE
);

-- `term` and `counterpart` are as they were typed, and `word` and `neighbour` are their headwords.
CREATE TABLE wordstill.counterpart_verdict (
    space text COLLATE "C", other text COLLATE "C", word text COLLATE "C" NOT NULL, neighbour text COLLATE "C" NOT NULL,
    term text COLLATE "C", counterpart text COLLATE "C", is_accepted boolean NOT NULL, decided_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (space, other, term, counterpart)
);
CREATE INDEX counterpart_verdict_word ON wordstill.counterpart_verdict (space, other, word);
