-- The links between each space's concepts, in both directions. `relation` is what the other is to the concept.
CREATE OR REPLACE VIEW wordstill.concept_links AS
WITH stored AS NOT MATERIALIZED (
    SELECT name AS space, concept_id, relation, other_id, confidence
    FROM wordstill.space JOIN wordstill.concept_link ON space_id = id WHERE published_at IS NOT NULL
    UNION ALL
    SELECT name, concept_id, relation, other_id, 1
    FROM wordstill.space JOIN wordstill.imported_link AS link ON link.space = name WHERE published_at IS NOT NULL
)
SELECT * FROM stored
UNION
SELECT space, other_id, inverse, concept_id, confidence FROM stored JOIN wordstill.relation_properties() USING (relation);
