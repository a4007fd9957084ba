-- Returns those `candidates` that the corpus still has, that are `among` the given ids, and that have all the quoted
-- `phrases` and none of the `excluded`. If few are left, it adds the other documents that the ids or phrases allow.
CREATE OR REPLACE FUNCTION wordstill.filter_candidates(
    space_id integer, candidates bigint[], phrases text[], excluded text[], among text[], k integer) RETURNS bigint[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
#variable_conflict use_column
DECLARE
    needed CONSTANT integer[] := (
        SELECT array_agg(stem_id) FROM unnest(phrases) AS phrase, wordstill.query_words($1, phrase));
    allowed bigint[];
BEGIN
    FOR round IN 1..2 LOOP
        allowed := ARRAY(
            WITH rule AS MATERIALIZED (
                SELECT array_agg(stem_id ORDER BY place) AS phrase, is_wanted
                FROM (SELECT unnest(phrases), true UNION SELECT unnest(excluded), false) AS listed (text, is_wanted),
                     wordstill.query_words($1, text)
                GROUP BY text, is_wanted
            )
            SELECT candidate FROM (SELECT DISTINCT unnest(candidates)) AS listed (candidate),
                 LATERAL (SELECT * FROM wordstill.indexed_document
                          WHERE space_id = $1 AND document_id = candidate LIMIT 1) AS own
            WHERE (among IS NULL OR round = 2 OR user_id IN (SELECT unnest(among)))
              AND NOT EXISTS (SELECT FROM rule
                              WHERE is_wanted <> EXISTS (SELECT FROM wordstill.find_phrase(stems, starts, phrase)))
              AND EXISTS (SELECT FROM wordstill.current_version(candidate)));
        EXIT WHEN round = 2 OR cardinality(allowed) >= greatest(k, 100) OR among IS NULL AND needed IS NULL;
        IF among IS NULL THEN
            candidates := allowed || ARRAY(
                SELECT document_id FROM wordstill.indexed_document WHERE stems @> needed LIMIT 20000);
        ELSE
            candidates := ARRAY(
                SELECT document_id FROM unnest(among) AS id,
                       LATERAL (SELECT * FROM wordstill.indexed_document WHERE user_id = id OFFSET 0) AS own
                WHERE space_id = $1);
        END IF;
    END LOOP;
    RETURN allowed;
END $$;
