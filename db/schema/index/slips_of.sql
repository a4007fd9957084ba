-- Returns a word with each letter left out in turn, then the word, then its consonants if it is long. Two words that
-- are a slip apart share one of these (as in Garbe's SymSpell), so an index finds one from the other.
CREATE OR REPLACE FUNCTION wordstill.slips_of(key text) RETURNS text[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    slips text[] := '{}';
BEGIN
    IF key ~ '[0-9]' OR length(key) NOT BETWEEN 3 AND 40 THEN RETURN slips; END IF;
    FOR place IN 1..length(key) LOOP
        slips[place] := overlay(key PLACING '' FROM place FOR 1);
    END LOOP;
    RETURN slips || key || CASE WHEN length(key) > 5 THEN
        ARRAY[left(key, 1) || '*' || regexp_replace(translate(substr(key, 2), 'aeiouy', ''), '(.)\1', '\1', 'g')] END;
END $$;
