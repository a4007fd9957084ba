-- Returns the ways to read each word of a search: as typed, joined to a neighbour, mended, or by its other names.
-- A reading is a run of stems. Its share of the word's weight grows with the odds that it would be typed so, with
-- its frequency, and most with its frequency in the documents that the plain words find. A word may also be one that
-- the corpus lacks, the more likely the shorter it is. If `is_open`, the last word may be unfinished.
CREATE OR REPLACE FUNCTION wordstill.read_query(index wordstill.search_index, text text, is_open boolean)
RETURNS TABLE (place integer, stem_ids integer[], share float8) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    WITH named AS MATERIALIZED (
        SELECT * FROM wordstill.thesaurus_names(index.space_id, $2)
    ), typed AS MATERIALIZED (
        SELECT place, key, stem, stem_id, is_listed, documents, is_stop_word, lead(key) OVER in_order AS next_key,
               is_open AND lead(key) OVER in_order IS NULL AS is_open,
               -- A word of the index is whole, unless it is a letter or two that follow other words and may go on.
               is_listed AND (length(key) > 2 OR place = 1 OR key ~ '^[0-9]'
                              OR NOT is_open OR lead(key) OVER in_order IS NOT NULL) AS is_whole,
               is_listed AND lead(is_listed) OVER in_order
                   AND (is_stop_word OR lead(is_stop_word) OVER in_order) AS stays_apart
        FROM wordstill.query_words(index.space_id, $2)
        LEFT JOIN LATERAL (SELECT documents, is_stop_word FROM wordstill.indexed_stem
                           WHERE id = stem_id LIMIT 1) AS own ON true
        WINDOW in_order AS (ORDER BY place)
    ), reading (place, stem_ids, documents, odds) AS MATERIALIZED (
        SELECT place, ARRAY[stem_id], documents, CASE WHEN is_listed THEN 1 ELSE 0.1 END FROM typed WHERE stem_id IS NOT NULL
        UNION ALL
        SELECT place + half, ARRAY[joined.stem_id], joined.documents, 10
        FROM typed, LATERAL (SELECT * FROM wordstill.indexed_word
                             WHERE space_id = index.space_id AND key = typed.key || next_key LIMIT 1) AS joined,
             generate_series(0, 1) AS half
        WHERE typed.key || next_key !~ '[0-9]' AND stays_apart IS NOT TRUE
        UNION ALL
        SELECT place, mended.*
        FROM typed, wordstill.mend_word(index.space_id, key, stem, is_open AND NOT (is_listed AND key ~ '^[0-9]'),
                                        NOT is_listed OR documents <= 3) AS mended
        WHERE key NOT IN (SELECT key FROM named)
    ), doubtful AS MATERIALIZED (
        SELECT place FROM (SELECT place, sum(documents * odds) AS chance FROM reading GROUP BY place, stem_ids) AS summed
        WHERE place NOT IN (SELECT place FROM typed WHERE is_whole)
        GROUP BY place HAVING max(chance) < 0.9 * sum(chance)
    ), context AS MATERIALIZED (
        SELECT stems, score ^ 4 / sum(score ^ 4) OVER () AS weight
        FROM (SELECT array_agg(stem_id) AS stem_ids, array_agg(wordstill.idf(documents, index.documents)) AS weights
              FROM typed WHERE NOT is_stop_word AND place NOT IN (TABLE doubtful)) AS plain,
             wordstill.best_postings(stem_ids, weights, 60) AS best,
             LATERAL (SELECT stems FROM wordstill.indexed_document
                      WHERE space_id = index.space_id AND document_id = best.document_id LIMIT 1) AS own
    ), weighed AS MATERIALIZED (
        SELECT place, stem_ids, sum(documents * odds) + CASE WHEN place IN (TABLE doubtful) THEN
                   sum(documents * odds) / sum(documents) * 5 * index.documents
                   * (SELECT coalesce(sum(weight), 0) FROM context WHERE stems @> stem_ids) ELSE 0 END AS chance
        FROM reading GROUP BY place, stem_ids
    )
    SELECT place, stem_ids, CASE WHEN is_plain THEN 1 ELSE likelihood ^ CASE WHEN is_whole THEN 1 ELSE 0.5 END END
    FROM (SELECT place, stem_ids, is_whole, is_whole AND stem_ids = ARRAY[stem_id] AS is_plain,
                 chance / sum(chance) OVER (PARTITION BY place) AS among_readings,
                 chance / (sum(chance) OVER (PARTITION BY place) + 0.1 * 0.2 ^ least(length(key) - 4, 20)) AS likelihood
          FROM weighed JOIN typed USING (place)) AS compared
    WHERE is_plain OR among_readings > CASE WHEN is_whole THEN 0.1 ELSE 0.02 END
    UNION ALL
    SELECT place, stem_ids, 0.8 / cardinality(stem_ids) FROM named JOIN typed USING (key)
$$;
