-- Returns the terms of a search, as `find_terms` does, with the words that were typed for each. An abbreviation
-- that is spelt like an ordinary word (WHO, CAT) is a term only where it is typed in capitals, and keeps them.
CREATE OR REPLACE FUNCTION wordstill.search_terms(space_id integer, text text)
RETURNS TABLE (term text, typed text, place integer[], is_nearest boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    tokens CONSTANT text[] := wordstill.split_text($1, $2);
    capitals CONSTANT text[] := ARRAY(
        SELECT matched[1] FROM regexp_matches($2, '\m[[:upper:]]\w+', 'g') AS matched WHERE matched[1] = upper(matched[1]));
    stemmer CONSTANT regdictionary := (
        SELECT wordstill.stemmer(coalesce(language, judging ->> 'language', 'en')) FROM wordstill.space WHERE id = $1);
BEGIN
    RETURN QUERY
    SELECT CASE WHEN is_stop_word THEN upper(listed.term) ELSE listed.term END,
           ltrim(array_to_string(tokens[first_token:last_token], '')), ARRAY[first_token, last_token], listed.is_nearest
    FROM wordstill.find_terms($1, tokens) AS listed,
         LATERAL (SELECT CASE WHEN ts_lexize(stemmer, listed.term) = '{}' THEN NOT EXISTS (
             SELECT FROM wordstill.expansion_entry AS own WHERE own.space_id = $1 AND word = listed.term COLLATE "C")
         END) AS own (is_stop_word)
    WHERE is_stop_word IS NOT TRUE OR upper(listed.term) = ANY (capitals)
    UNION ALL
    SELECT word COLLATE "default", word COLLATE "default",
           ARRAY[array_position(ARRAY(SELECT ltrim(unnest(tokens))), wordstill.fold(word) COLLATE "default")], true
    FROM wordstill.expansion_entry AS own WHERE own.space_id = $1 AND word = ANY (capitals);
END $$;
