-- Returns the runs of stems that a typed word may have been meant as: with slips mended or a lost space put back, or
-- completed if it `is_open`. Each has the documents that use it, and the odds that it would be typed so. `stem` is that
-- of a word that the index lacks. Slips are sought in it too, since the corpus may lack the form that was meant.
CREATE OR REPLACE FUNCTION wordstill.mend_word(space_id integer, key text, stem text, is_open boolean, may_be_slip boolean)
RETURNS TABLE (stem_ids integer[], documents integer, odds float8)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 3 AS $$
#variable_conflict use_column
DECLARE
    slip CONSTANT float8 := 0.001;
    second_slip CONSTANT float8 := 0.03;
BEGIN
    IF may_be_slip AND $2 !~ '[0-9]' THEN
        RETURN QUERY
        SELECT ARRAY[stem_id], documents, slip * CASE WHEN is_one_slip THEN 1 ELSE second_slip END
                   * CASE WHEN spelt = $2 THEN 1 ELSE 0.3 END * CASE WHEN ascii(key) = ascii($2) THEN 1 ELSE 0.3 END
        FROM (SELECT $2 UNION SELECT $3 WHERE length($3) > 3) AS given (spelt), wordstill.near_words($1, spelt)
        WHERE key <> $2 AND (is_one_slip OR length(spelt) > 5);
        IF NOT FOUND AND length($2) > 6 THEN
            RETURN QUERY
            SELECT DISTINCT ARRAY[stem_id], documents, slip * second_slip
            FROM unnest((wordstill.slips_of($2))[2:length($2)]) AS shorter, wordstill.near_words($1, shorter)
            WHERE is_one_slip;
        END IF;
        RETURN QUERY
        SELECT ARRAY[head.stem_id, tail.stem_id], least(head.documents, tail.documents),
               slip * CASE WHEN least(cut, length($2) - cut) > 2 THEN 1 ELSE second_slip END
        FROM generate_series(2, least(length($2), 40) - 2) AS cut,
             LATERAL (SELECT * FROM wordstill.indexed_word WHERE space_id = $1 AND key = left($2, cut) LIMIT 1) AS head,
             LATERAL (SELECT * FROM wordstill.indexed_word WHERE space_id = $1 AND key = substr($2, cut + 1) LIMIT 1) AS tail;
    END IF;
    IF is_open THEN
        RETURN QUERY
        SELECT ARRAY[stem_id], documents, 0.3 * 0.8::float8 ^ (length(key) - length($2))
        FROM wordstill.indexed_word WHERE space_id = $1 AND key > $2 AND key < $2 || chr(1114111)
        ORDER BY documents DESC, key LIMIT 40;
        IF NOT FOUND AND $3 IS NOT NULL AND length($2) > 5 THEN  -- A slip in the part that has been typed.
            RETURN QUERY
            SELECT ARRAY[stem_id], documents, slip * 0.3 FROM wordstill.indexed_word
            WHERE space_id = $1 AND key > left($2, 3) AND key < left($2, 3) || chr(1114111) AND length(key) > length($2)
              AND (wordstill.slips_of(left(key, length($2))))[:length($2)] && (SELECT wordstill.slips_of($2));
        END IF;
    END IF;
END $$;
