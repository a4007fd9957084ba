-- `wordstill.distil.judging.marking` fills these. A private spelling is kept out of expansions, suggestions and
-- synonyms files. `uncounted_uses` is the part of `frequency` that lies in repeated or foreign sentences.
ALTER TABLE wordstill.space_word
    ADD is_private boolean NOT NULL DEFAULT false, ADD uncounted_uses bigint NOT NULL DEFAULT 0;
ALTER TABLE wordstill.space_alias ADD is_private boolean NOT NULL DEFAULT false;
