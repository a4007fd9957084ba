-- The first :limit terms of :space that its imported thesaurus lacks, or the one with the headword :word. Words that are in no
-- concept follow the terms. Each has the imported concepts among its neighbours, nearest first, with relation and confidence.
WITH concept AS (SELECT concept_id, label, headwords, frequency, score, is_imported FROM wordstill.concepts WHERE space = :space),
candidate AS (
    SELECT concept_id, label, headwords, frequency, score FROM concept WHERE NOT is_imported
    UNION ALL
    SELECT NULL, label, ARRAY[word], frequency, score
    FROM wordstill.word_fact JOIN wordstill.space_word USING (space_id, word)
    WHERE space_id = :id AND NOT is_term AND word NOT IN (SELECT unnest(headwords) FROM concept)
)
SELECT concept_id, label AS term, headwords[1] AS headword, frequency, concept_id NOTNULL AS is_term,
       -- The fences keep both to look-ups by key, whatever the planner knows of a thesaurus that was just loaded.
       ARRAY(SELECT jsonb_build_array(known.concept_id, relation, confidence)
             FROM (SELECT * FROM wordstill.thesaurus WHERE space = :space AND word = headwords[1] OFFSET 0) AS entry,
                  LATERAL (SELECT * FROM wordstill.imported_word WHERE space_id = :id AND word = neighbour COLLATE "C" OFFSET 0) AS known
             ORDER BY rank, position) AS near
FROM (SELECT * FROM candidate WHERE coalesce(nullif(:word, '') = ANY (headwords), true)
      ORDER BY concept_id IS NULL, score DESC NULLS LAST, frequency DESC, headwords[1] LIMIT :limit) AS missing
