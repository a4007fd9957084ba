-- Create a table that maps each folded spelling in pg_temp.counted to its word: itself, or its singular.
-- Where the rules allow several singulars, frequency in the corpus decides (boxes: box, houses: house).
CREATE TEMP TABLE spelling ON COMMIT DROP AS
WITH spelling AS MATERIALIZED (
    SELECT folded, min(token.id) AS id, min(kind) AS kind, sum(occurrences)::bigint AS frequency,
           sum(occurrences - openings) FILTER (WHERE text <> folded) > 0.9 * sum(occurrences) AS is_name
    FROM wordstill.token JOIN pg_temp.counted USING (id)
    WHERE corpus_id = :corpus
    GROUP BY folded
), reading AS MATERIALIZED (
    SELECT folded, frequency, left(folded, -length(ending)) || replacement AS singular, preference
    FROM spelling
    JOIN unnest(:endings::text[], :replacements::text[]) WITH ORDINALITY AS rule (ending, replacement, preference)
      ON right(folded, length(ending)) = ending
    WHERE kind = 'word' AND length(folded) > 3 AND right(folded, 1) = 's' AND right(folded, 2) <> 'ss'
      AND folded <> ALL (:not_plurals::text[]) AND folded <> ALL (:irregular_plurals::text[])
      -- A name is no plural (Adams), unless it has a hyphen or ends like a group of people (Americans).
      AND (is_name IS NOT TRUE OR folded ~ '-|(ans|ists|ites|eks|ics)$')
    UNION ALL
    SELECT folded, frequency, singular, 0
    FROM spelling
    JOIN unnest(:irregular_plurals::text[], :irregular_singulars::text[]) AS irregular (plural, singular)
      ON plural = folded
), plural AS MATERIALIZED (
    SELECT DISTINCT ON (reading.folded) reading.folded, singular.folded AS singular, singular.id
    FROM reading JOIN spelling AS singular ON singular.folded = reading.singular
    -- A stray "thu" must not make a plural of "thus".
    WHERE singular.frequency * 30 >= reading.frequency AND singular.folded <> ALL (:not_singulars::text[])
    ORDER BY reading.folded, singular.frequency * CASE WHEN preference = 1 THEN 30 ELSE 1 END DESC, preference
)
SELECT folded, kind, frequency, coalesce(plural.id, spelling.id) AS word_id, plural.id IS NOT NULL AS is_plural
FROM spelling
LEFT JOIN (SELECT * FROM plural WHERE singular NOT IN (SELECT folded FROM plural)) AS plural USING (folded)
