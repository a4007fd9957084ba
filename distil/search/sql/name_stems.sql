-- Give :stems the :headwords that now have vectors in :space, and make the index's other spellings their aliases.
-- Those that only one document of many has are private.
WITH named AS (
    UPDATE wordstill.indexed_stem SET headword = given.headword
    FROM unnest(:stems::integer[], :headwords::text[]) AS given (id, headword) WHERE indexed_stem.id = given.id
    RETURNING given.headword, documents
)
INSERT INTO wordstill.space_word (space_id, word, frequency, is_private)
SELECT :space, headword, documents, documents < 2 AND :is_large FROM named;

INSERT INTO wordstill.space_alias (space_id, alias, word, is_private)
SELECT :space, spelling, headword, documents < 2 AND :is_large
FROM wordstill.indexed_word, LATERAL (SELECT headword FROM wordstill.indexed_stem WHERE id = stem_id LIMIT 1) AS stem
WHERE space_id = :space AND spelling <> headword ON CONFLICT DO NOTHING;

-- A stem is often a form that the text never uses, such as boat. Since it may be no word, nothing suggests it.
INSERT INTO wordstill.space_alias (space_id, alias, word, is_private)
SELECT :space, stem, headword, true FROM wordstill.indexed_stem WHERE space_id = :space AND stem <> headword
ON CONFLICT DO NOTHING
