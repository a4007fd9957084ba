-- Returns the folded tokens of a text, each with any space before it. `wordstill.ingest.text.tokens` has the
-- same rules, but takes a URL for one token, and a word of a script without spaces, where this takes each
-- letter.
CREATE OR REPLACE FUNCTION wordstill.split_text(space_id integer, text text) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    invisible CONSTANT text :=
        '[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]';
    blank CONSTANT text := '[\x0b\x0c\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]';
    -- \w depends on the database's locale. So this is all but punctuation, symbols and scripts without spaces.
    letter CONSTANT text :=
        '[^\x01-/:-@\[-^`{-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf\xd7\xf7\u037e\u0387\u055a-\u055f\u0589\u05be\u05c0\u05c3'
        '\u05f3\u05f4\u060c\u061b\u061f\u066a-\u066d\u06d4\u0964\u0965\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff'
        '\u2000-\u200b\u200e-\u20cf\u2116\u2122\u2150-\u215f\u2190-\u2bff\u2e00-\u30ff\u31f0-\u9fff\uf900-\ufaff'
        '\ufe30-\ufe6f\uff00-\uffef\U0001f000-\U0003ffff]';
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
