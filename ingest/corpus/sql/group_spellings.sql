-- Create a table that maps each folded spelling in pg_temp.counted to its word: itself, or its singular.
-- Where the rules allow several singulars, frequency in the corpus decides (boxes: box, houses: house).
-- A name that looks like a plural (Windows) gets a row and a word of its own, beside the real plural.
CREATE TEMP TABLE spelling ON COMMIT DROP AS
WITH spelling AS MATERIALIZED (
    SELECT folded, min(token.id) AS id, min(kind) AS kind, sum(occurrences)::bigint AS frequency,
           -- A capital says nothing where it opens a sentence, or stands in a heading.
           sum(occurrences - openings - in_headings) FILTER (WHERE text <> folded) > 0.9 * sum(occurrences - in_headings) AS is_name,
           bool_and(text ~ '^[A-Z][a-z]+$') AND sum(occurrences) > sum(openings + in_headings) AS always_has_capital,
           sum(occurrences) FILTER (WHERE text ~ '^[A-Z]{2,}s$') > 0.5 * sum(occurrences) AS is_acronyms,
           sum(named) AS named_uses, coalesce(sum(occurrences) FILTER (WHERE text = folded), 0) AS lower_uses,
           sum(CASE WHEN text = folded THEN occurrences ELSE openings + in_headings - occurrences END) > 0 AS is_mostly_lower
    FROM wordstill.token JOIN pg_temp.counted USING (id)
    WHERE corpus_id = :corpus
    GROUP BY folded
), reading AS MATERIALIZED (
    SELECT folded, frequency, always_has_capital, left(folded, -length(ending)) || replacement AS singular, preference
    FROM spelling
    JOIN unnest(:endings::text[], :replacements::text[]) WITH ORDINALITY AS rule (ending, replacement, preference)
      ON right(folded, length(ending)) = ending
    WHERE kind = 'word' AND (length(folded) > 3 OR is_acronyms) AND right(folded, 1) = 's' AND right(folded, 2) <> 'ss'
      AND folded <> ALL (:not_plurals::text[]) AND folded <> ALL (:irregular_plurals::text[])
      -- A name is no plural (Adams), unless it is an acronym's (IDs), has a hyphen or ends like a people (Americans).
      AND (is_name IS NOT TRUE OR is_acronyms OR folded ~ '-|(ans|ists|ites|eks|ics)$')
    UNION ALL
    SELECT folded, frequency, false, singular, 0
    FROM spelling
    JOIN unnest(:irregular_plurals::text[], :irregular_singulars::text[]) AS irregular (plural, singular)
      ON plural = folded
), plural AS MATERIALIZED (
    SELECT DISTINCT ON (reading.folded) reading.folded, singular.folded AS singular, singular.id
    FROM reading JOIN spelling AS singular ON singular.folded = reading.singular
    -- A stray "thu" must not make a plural of "thus".
    WHERE singular.frequency * 30 >= reading.frequency AND singular.folded <> ALL (:not_singulars::text[])
      -- "Teams" is no plural of "team", however many of its capitals open a sentence or stand in Title Case.
      AND NOT (reading.always_has_capital AND singular.is_mostly_lower)
    ORDER BY reading.folded, singular.frequency * CASE WHEN preference = 1 THEN 30 ELSE 1 END DESC, preference
), name AS MATERIALIZED (
    -- Its capital is mostly not owed to its place, and its singular has none (so not Romans, nor CPUs). The name
    -- is no trifle beside the plural (ROWS, rows), nor beside the singular with capitals (NULLS, NULL).
    SELECT token.id, token.folded
    FROM wordstill.token JOIN pg_temp.counted USING (id) JOIN spelling AS own USING (folded)
    LEFT JOIN plural USING (folded)
    LEFT JOIN spelling AS singular ON singular.folded = plural.singular
    WHERE corpus_id = :corpus AND named > openings AND named * 4 >= occurrences
      -- Sentences cite headings (see Patterns below), so a word of one must outnumber the plural.
      AND named * CASE WHEN in_headings > 0 THEN 1 ELSE 10 END >= own.lower_uses
      AND text ~ '^[A-Za-z]+[sS]$' AND text !~ '^[A-Z]{2,}s$'
      AND (plural.folded IS NULL OR singular.named_uses <= least(singular.lower_uses, named * 4))
), part AS (
    SELECT token.folded, min(kind) AS kind, sum(occurrences)::bigint AS frequency, min(token.id) AS id,
           name.id IS NOT NULL AND singular IS NOT NULL AS is_apart, plural.id AS singular_id,
           array_agg(token.id) AS token_ids, array_agg(name.id) FILTER (WHERE name.id IS NOT NULL) AS name_ids
    FROM wordstill.token JOIN pg_temp.counted USING (id) LEFT JOIN name USING (id)
    LEFT JOIN (SELECT * FROM plural WHERE singular NOT IN (SELECT folded FROM plural)) AS plural
           ON plural.folded = token.folded
    WHERE corpus_id = :corpus
    GROUP BY token.folded, is_apart, plural.id
)
SELECT folded, kind, frequency, token_ids, name_ids,
       CASE WHEN is_apart THEN id ELSE coalesce(singular_id, id) END AS word_id,
       singular_id IS NOT NULL AND NOT is_apart AS is_plural,
       -- A look-up of the spelling leads to the singular, unless over two thirds of its uses are the name's.
       is_apart AND frequency * 3 <= 2 * sum(frequency) OVER (PARTITION BY folded) AS is_overshadowed
FROM part
