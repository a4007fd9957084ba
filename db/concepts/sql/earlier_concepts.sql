-- The words of the concepts with our own ids in :space or, if it has none, in the published space of its :name.
-- Preferred words come first, those of the more frequent concepts before the others.
SELECT word, id FROM wordstill.concept, unnest(headwords) WITH ORDINALITY AS listed (word, position)
WHERE id ~ :own_id AND space_id = coalesce((SELECT min(space_id) FROM wordstill.concept WHERE space_id = :space),
                                           (SELECT id FROM wordstill.space WHERE name = :name AND published_at NOTNULL))
ORDER BY position, frequency DESC, id
