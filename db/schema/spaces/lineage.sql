-- The inputs of each space. One that has since been replaced or removed keeps its name, and is not current.
CREATE OR REPLACE VIEW wordstill.lineage AS
SELECT space.name AS space, position + 1 AS position, recipe -> 'from' -> position ->> 'space' AS parent,
       parent_id IS NOT NULL AS is_current
FROM wordstill.space
JOIN wordstill.space_parent ON space_id = space.id
WHERE published_at IS NOT NULL;
