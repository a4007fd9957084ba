-- The published spaces.
CREATE OR REPLACE VIEW wordstill.spaces AS
SELECT space.name AS space, corpus.name AS corpus, space.words, dimensions, build.depth AS thesaurus_depth,
       space.name IN (SELECT name FROM wordstill.default_space) AS is_default,
       recipe, published_at, space.id AS space_id
FROM wordstill.space
LEFT JOIN wordstill.corpus ON corpus.id = corpus_id
LEFT JOIN wordstill.thesaurus_build AS build ON build.space_id = space.id AND is_current
WHERE published_at IS NOT NULL;
