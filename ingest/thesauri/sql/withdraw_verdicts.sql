-- Withdraw the verdicts of :space that an editor has undone: each joined one of the :ids to one of the :others, a concept's id or a label.
WITH named AS (
    SELECT concept_id, wordstill.verdict_headword(:id, term) AS name FROM wordstill.concepts, unnest(headwords || label || alternatives) AS term
    WHERE space = :space AND concept_id = ANY (:ids::text[] || :others::text[])
), parted AS (
    SELECT own.name, coalesce(partner.name, wordstill.verdict_headword(:id, other)) AS other
    FROM unnest(:ids::text[], :others::text[]) AS removed (id, other)
    JOIN named AS own ON own.concept_id = id LEFT JOIN named AS partner ON partner.concept_id = other
)
INSERT INTO wordstill.verdict_change (space, action, word, neighbour, decided_at, decided_by)
SELECT space, (SELECT max(action) + 1 FROM wordstill.verdict_change WHERE space = :space), word, neighbour, now(), 'workbook'
FROM wordstill.verdict
WHERE space = :space AND is_accepted AND (headword, neighbour_headword) IN (TABLE parted UNION SELECT other, name FROM parted)
