-- Give :stems the :headwords that now have vectors in :space, and make the index's other spellings their aliases.
WITH named AS (
    UPDATE wordstill.indexed_stem SET headword = given.headword
    FROM unnest(:stems::integer[], :headwords::text[]) AS given (id, headword) WHERE indexed_stem.id = given.id
    RETURNING given.headword, documents
)
INSERT INTO wordstill.space_word (space_id, word, frequency, is_private) SELECT :space, headword, documents, documents < 2 FROM named;

INSERT INTO wordstill.space_alias (space_id, alias, word, is_private)
SELECT :space, spelling, headword, word.documents < 2
FROM wordstill.indexed_word AS word JOIN wordstill.indexed_stem AS stem ON stem.id = stem_id
WHERE word.space_id = :space AND spelling <> headword ON CONFLICT DO NOTHING
