-- Returns the parts of a search that are quoted or follow a minus. Neither mark counts inside a word or after a
-- number (12" pipe, heavy-duty), nor does a minus before a number or a quotation mark that is never closed.
-- Among over 20 other words, quotation marks are its writer's, and ask for nothing.
CREATE OR REPLACE FUNCTION wordstill.split_query(text text, OUT wanted text, OUT phrases text[], OUT excluded text[])
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    quoted CONSTANT text := '(?:["“„][^\s"“”][^"“”]*["“”]|«[^»]*»|»[^«]*«|「[^」]*」)';
    negated CONSTANT text := '(?:^|\s)-(' || quoted || '|[^-\s0-9.]\S*)';
BEGIN
    wanted := text;
    IF text ~ '[-"“„«「]' THEN
        -- A minus inside quotation marks is text, so each part is read from the left.
        SELECT array_agg(part[1]) FILTER (WHERE part[1] IS NOT NULL), array_agg(part[2]) FILTER (WHERE part[2] IS NOT NULL)
        INTO phrases, excluded
        FROM regexp_matches(text, '(?:^|[\s(])(' || quoted || ')|' || negated, 'g') AS part;
        wanted := regexp_replace(text, '((?:^|[\s(])' || quoted || ')|' || negated, '\1', 'g');
        IF cardinality(wordstill.split_words(regexp_replace(wanted, quoted, '', 'g'))) / 2 > 20 THEN phrases := NULL; END IF;
    END IF;
END $$;
