-- The concepts with ids of our own that :space has or, if it has none, that the published space of its :name has.
SELECT id, headwords FROM wordstill.concept WHERE id ~ :own_id AND headwords <> '{}' AND space_id = coalesce(
    (SELECT space_id FROM wordstill.concept WHERE space_id = :space LIMIT 1),
    (SELECT id FROM wordstill.space WHERE name = :name AND published_at IS NOT NULL))
