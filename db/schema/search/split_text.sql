-- Returns the folded tokens of a text, each with any space before it. `wordstill.ingest.text.tokens` has the
-- same rules, but takes a URL for one token, and a word of a script without spaces, where this takes each
-- letter.
CREATE OR REPLACE FUNCTION wordstill.split_text(space_id integer, text text) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    invisible CONSTANT text :=
        '[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]';
    blank CONSTANT text := '[\x0b\x0c\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]';
    letter CONSTANT text := '[^' || wordstill.non_letters() || ']';
    joiner text := '[-\u2010.\xb7]|(?<=[0-9])[,:](?=[0-9])';
    ending text := '(?:(?<=[a-z])(?:\+\+|#)(?!\+|' || letter || '))?';
    start text := '(?:(?<![^ (\[\u201c\xab/])\.(?=[a-z]))?';
    own record;
BEGIN
    SELECT language, rules INTO own FROM wordstill.space WHERE id = space_id;
    IF own.language IN ('ca', 'co', 'fr', 'fur', 'it', 'lb', 'lij', 'lmo', 'mt', 'oc', 'rm', 'sc', 'scn', 'wa') THEN
        ending := '(?:''(?=' || letter || ')|' || ending || ')';
    ELSIF own.language IN ('az', 'crh', 'tr') THEN
        start := '(?:(?<=' || letter || ')''|' || start || ')';
    ELSE
        joiner := joiner || '|''(?!s(?!' || letter || '))';
        ending := ending || '|(?<=' || letter || ')''s(?!' || letter || ')';
    END IF;
    text := regexp_replace(regexp_replace(text COLLATE "C", invisible, '', 'g'), blank, ' ', 'g');
    RETURN ARRAY(
        SELECT matched[1]
        FROM regexp_matches(
            wordstill.fold(text, own.language, own.rules) COLLATE "C",
            ' ?(?:' || start || letter || '+(?:(?:' || joiner || ')' || letter || '+)*' || ending || '|[^ ])',
            'g') AS matched);
END $$;
