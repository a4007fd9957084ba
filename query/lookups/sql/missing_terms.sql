-- The first :limit terms of :space that its imported thesaurus lacks, or the one with the headword :word. Each has
-- the imported concepts among its neighbours, nearest first, with their relation and its confidence.
SELECT concept_id, label AS term, headwords[1] AS headword, frequency,
       ARRAY(SELECT jsonb_build_array(known.concept_id, relation, confidence)
             FROM wordstill.thesaurus JOIN wordstill.imported_word AS known ON known.word = neighbour COLLATE "C"
             WHERE space = :space AND thesaurus.word = headwords[1] AND space_id = :id ORDER BY rank, position) AS near
FROM (SELECT * FROM wordstill.concepts WHERE space = :space AND NOT is_imported AND coalesce(nullif(:word, '') = ANY (headwords), true)
      ORDER BY score DESC NULLS LAST, frequency DESC, concept_id LIMIT :limit) AS missing
