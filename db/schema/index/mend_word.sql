-- Returns the runs of stems that a typed word may have been meant as: with a slip mended or a lost space put back, or
-- completed if it `is_open`. Each has the documents that use it, and the odds that it would be typed so. A slip is
-- sought in the word's `stem` too, since the corpus may lack the form that was meant.
CREATE OR REPLACE FUNCTION wordstill.mend_word(space_id integer, key text, stem text, is_open boolean, may_be_slip boolean)
RETURNS TABLE (stem_ids integer[], documents integer, odds float8) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT ARRAY[stem_id], documents,
           0.001 * CASE WHEN is_one_slip THEN 1 ELSE 0.03 END * CASE WHEN spelt = $2 THEN 1 ELSE 0.3 END
                  * CASE WHEN ascii(key) = ascii($2) THEN 1 ELSE 0.3 END
    FROM (SELECT spelt, wordstill.slips_of(spelt) COLLATE "C" AS typed
          FROM (SELECT $2 UNION SELECT $3 WHERE length($3) > 3) AS given (spelt) OFFSET 0) AS own,
         LATERAL (SELECT * FROM wordstill.indexed_word WHERE slips && typed AND space_id + 0 = $1 OFFSET 0) AS near,
         LATERAL (SELECT key = ANY (typed) OR spelt = ANY (slips) OR EXISTS (
             SELECT FROM generate_series(1, length(key)) AS place
             WHERE typed[place] = slips[place] OR typed[place] = slips[place + 1] AND typed[place + 1] = slips[place]
         )) AS compared (is_one_slip)
    WHERE may_be_slip AND key <> $2 AND (is_one_slip OR length(spelt) > 5 AND abs(length(key) - length(spelt)) < 3)
    UNION ALL
    SELECT ARRAY[head.stem_id, tail.stem_id], least(head.documents, tail.documents),
           0.001 * CASE WHEN least(cut, length($2) - cut) > 2 THEN 1 ELSE 0.03 END
    FROM generate_series(2, least(length($2), 40) - 2) AS cut,
         LATERAL (SELECT * FROM wordstill.indexed_word WHERE space_id = $1 AND key = left($2, cut) LIMIT 1) AS head,
         LATERAL (SELECT * FROM wordstill.indexed_word WHERE space_id = $1 AND key = substr($2, cut + 1) LIMIT 1) AS tail
    WHERE may_be_slip AND $2 !~ '[0-9]'
    UNION ALL
    (SELECT ARRAY[stem_id], documents, 0.3 * 0.8::float8 ^ (length(key) - length($2))
     FROM wordstill.indexed_word WHERE is_open AND space_id = $1 AND key > $2 AND key < $2 || chr(1114111)
     ORDER BY documents DESC, key LIMIT 40)
$$;
