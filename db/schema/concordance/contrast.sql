-- Returns the collocates that tell two words apart: up to `k` that go with the first, and then as many that
-- go with the second. `difference` is that of the two logDice. One that is never seen with a word counts as
-- seen half a time. The lines shared are scaled up from the `sample`. Where that missed a collocate, they are looked up,
-- unless that would take over 20 times as long.
CREATE OR REPLACE FUNCTION wordstill.contrast(
    first text, second text, k integer DEFAULT 10, side text DEFAULT 'sentence', reach integer DEFAULT 3,
    least_shared integer DEFAULT 3, sample bigint DEFAULT 2000, corpus text DEFAULT NULL, space text DEFAULT NULL
) RETURNS TABLE (
    collocate text, first_shared bigint, second_shared bigint, first_logdice float8, second_logdice float8, difference float8
) LANGUAGE sql STABLE PARALLEL SAFE ROWS 20 AS $$
    WITH chosen AS MATERIALIZED (
        SELECT * FROM wordstill.find_scope(corpus, space)
    ), one AS MATERIALIZED (
        SELECT counted.* FROM chosen, wordstill.count_collocates(corpus_id, space_id, first, second, side, reach, sample, 1) AS counted
    ), other AS MATERIALIZED (
        SELECT counted.* FROM chosen, wordstill.count_collocates(corpus_id, space_id, second, first, side, reach, sample, 1) AS counted
    ), joined AS (
        SELECT collocate, coalesce(one.shared, 0) AS first_shared, coalesce(other.shared, 0) AS second_shared,
               coalesce(one.frequency, other.frequency) AS frequency,
               one.logdice AS first_logdice, other.logdice AS second_logdice,
               coalesce(one.logdice, 14 + ln((SELECT max(scale) FROM one) / ((SELECT max(total) FROM one) + other.frequency)) / ln(2))
               - coalesce(other.logdice, 14 + ln((SELECT max(scale) FROM other) / ((SELECT max(total) FROM other) + one.frequency)) / ln(2))
               AS difference
        FROM one FULL JOIN other USING (collocate)
    )
    SELECT collocate, lines[1], lines[2], round(first_logdice::numeric, 5)::float8,
           round(second_logdice::numeric, 5)::float8, round(difference::numeric, 5)::float8
    FROM (
        SELECT *, row_number() OVER (PARTITION BY difference > 0 ORDER BY abs(difference) DESC, collocate COLLATE "C") AS place
        FROM joined
        WHERE difference > 0 AND first_shared >= least_shared OR difference < 0 AND second_shared >= least_shared
    ) AS ranked, chosen, LATERAL (SELECT ARRAY(
        SELECT CASE WHEN shared > 0 OR scale = 1 OR least(frequency, total) > 20 * sample THEN round(shared * scale)::bigint
                    ELSE (SELECT coalesce(max(found.total), 0) FROM wordstill.concordance(
                        word, 1, containing => collocate, side => side, reach => reach, corpus => corpus, space => space) AS found) END
        FROM (SELECT first, first_shared, max(scale), max(total) FROM one
              UNION ALL SELECT second, second_shared, max(scale), max(total) FROM other) AS own (word, shared, scale, total)
    ) OFFSET 0) AS counted (lines)
    WHERE place <= k ORDER BY difference < 0, place
$$;
