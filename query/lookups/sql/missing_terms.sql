-- The first :limit terms of :space that its imported thesaurus lacks, or the one with the headword :word. Each has
-- the imported concepts among its neighbours, nearest first, and those that a reviewer has rejected for it.
SELECT concept_id, label AS term, headwords[1] AS headword, frequency,
       ARRAY(SELECT jsonb_build_array(known.concept_id, relation, confidence)
             FROM wordstill.thesaurus JOIN wordstill.imported_word AS known ON known.word = neighbour COLLATE "C"
             WHERE space = :space AND thesaurus.word = headwords[1] AND space_id = :id ORDER BY rank, position) AS near,
       ARRAY(SELECT id FROM wordstill.verdict JOIN wordstill.imported_concept AS other USING (space)
             WHERE space = :space AND headword = ANY (headwords) AND NOT is_accepted AND (lower(other.label) = neighbour_headword
                   OR (:id, neighbour_headword, id) IN (SELECT space_id, word, concept_id FROM wordstill.imported_word))) AS rejected
FROM (SELECT * FROM wordstill.concepts WHERE space = :space AND NOT is_imported AND coalesce(:word = ANY (headwords), true)
      ORDER BY score DESC NULLS LAST, frequency DESC, concept_id LIMIT :limit) AS missing
