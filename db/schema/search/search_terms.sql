-- Returns the terms of a search, as `find_terms` does, with the words that were typed for each. An abbreviation
-- that is spelt like an ordinary word (WHO, CAT) is a term only where it is typed in capitals, and keeps them.
CREATE OR REPLACE FUNCTION wordstill.search_terms(space_id integer, text text)
RETURNS TABLE (term text, typed text, place bigint, is_nearest boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    tokens CONSTANT text[] := wordstill.split_text($1, $2);
    capitals CONSTANT text[] := ARRAY(SELECT DISTINCT found[1] FROM regexp_matches($2, '\m[[:upper:]]\w+', 'g') AS found WHERE found[1] = upper(found[1]));
    stemmer CONSTANT regdictionary := (
        SELECT wordstill.stemmer(coalesce(language, judging ->> 'language', 'en')) FROM wordstill.space WHERE id = $1);
BEGIN
    RETURN QUERY
    SELECT CASE WHEN is_stop_word THEN upper(found.term) ELSE found.term END,
           ltrim(array_to_string(tokens[first_token:last_token], '')), ordinality, found.is_nearest
    FROM wordstill.find_terms($1, tokens) WITH ORDINALITY AS found,
         LATERAL (SELECT CASE WHEN ts_lexize(stemmer, found.term) = '{}' THEN NOT EXISTS (
             SELECT FROM wordstill.expansion_entry AS own WHERE own.space_id = $1 AND word = found.term COLLATE "C") END) AS own (is_stop_word)
    WHERE is_stop_word IS NOT TRUE OR upper(found.term) = ANY (capitals)
    UNION ALL
    SELECT word COLLATE "default", word COLLATE "default", NULL, true
    FROM wordstill.expansion_entry AS own WHERE own.space_id = $1 AND word = ANY (capitals);
END $$;
