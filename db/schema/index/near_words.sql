-- Returns the words of an index that are one slip from a key: a letter dropped, added or changed, or two swapped.
-- Those that only have its consonants, or share all but one letter in another way, are not `is_one_slip`.
CREATE OR REPLACE FUNCTION wordstill.near_words(space_id integer, key text)
RETURNS TABLE (key text, stem_id integer, documents integer, is_one_slip boolean) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT key, stem_id, documents, key = ANY (typed) OR $2 = ANY (slips) OR EXISTS (
               SELECT FROM generate_series(1, length(key)) AS place
               WHERE typed[place] = slips[place] OR typed[place] = slips[place + 1] AND typed[place + 1] = slips[place])
    FROM (SELECT wordstill.slips_of($2) COLLATE "C" AS typed OFFSET 0) AS own,
         LATERAL (SELECT * FROM wordstill.indexed_word WHERE slips && typed AND space_id + 0 = $1 OFFSET 0) AS near
    WHERE abs(length(key) - length($2)) < 3
$$;
