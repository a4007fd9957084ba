-- How the space's words were folded. They outlast its corpus, which may be removed or read afresh.
ALTER TABLE wordstill.space ADD language text, ADD rules smallint NOT NULL DEFAULT 1;
UPDATE wordstill.space SET language = corpus.language, rules = corpus.rules
FROM wordstill.corpus WHERE corpus.id = corpus_id;

-- The token looks like a plural, but is used as a name: Windows.
ALTER TABLE wordstill.token_count ADD is_name boolean NOT NULL DEFAULT false;

-- The text as a corpus with this language and these rules compares it. `wordstill.ingest.words.folding` does the
-- same, and names the characters.
CREATE FUNCTION wordstill.fold(word text, language text, rules integer) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    has_dotless_i CONSTANT boolean := language IN ('az', 'crh', 'gag', 'tr');
    shaped CONSTANT text := '[\ufb1d-\ufbff\ufe80-\ufefc\uff01-\uff9f]';
    unspaced CONSTANT text :=
        '[\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf\u1000-\u103f\u1050-\u108f\u1780-\u17d3\u17d7\u17dc\u17dd'
        '\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u3005-\u3007\u3041-\u309a\u309d-\u309f\u3400-\u9fff\uf900-\ufaff'
        '\U00020000-\U0003ffff]';
    folded text COLLATE "C" := word;
    bare text COLLATE "C";
BEGIN
    IF rules < 2 OR (octet_length(word) = length(word) AND NOT has_dotless_i) THEN
        RETURN wordstill.fold(word);
    END IF;
    IF folded ~ shaped THEN
        SELECT string_agg(CASE WHEN letter ~ shaped THEN normalize(letter, NFKC) ELSE letter END, '' ORDER BY place)
        INTO folded FROM unnest(string_to_array(folded, NULL)) WITH ORDINALITY AS letters (letter, place);
    END IF;
    IF has_dotless_i THEN
        folded := replace(normalize(folded), 'I', 'ı');
    END IF;
    folded := translate(wordstill.fold(folded), U&'\2010\2011\05BE\05F3\05F4\00B5\0671', U&'---''"\03BC\0627');
    folded := CASE
        WHEN language = 'ar' THEN translate(folded, U&'\06A9\06CC', U&'\0643\064A')
        WHEN language IN ('ckb', 'fa', 'ur') THEN translate(folded, U&'\0643\064A\0649', U&'\06A9\06CC\06CC')
        WHEN language = 'ps' THEN translate(folded, U&'\0643', U&'\06A9')
        WHEN language = 'ro' THEN translate(folded, 'şţ', 'șț')
        WHEN language = 'ru' THEN translate(folded, 'ё', 'е')
        WHEN language IN ('be', 'uk') THEN translate(folded, U&'\02BC', '''')
        ELSE folded END;
    bare := regexp_replace(
        folded, '[\u0640\ufe00-\ufe0f\U000e0100-\U000e01ef]|(?<=[аеиоуыэюяёєії])[\u0300\u0301]+', '', 'g');
    IF language NOT IN ('ks', 'yi') THEN
        bare := regexp_replace(
            bare, '[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u064b-\u0652\u0670\u06d6-\u06dc]', '', 'g');
    END IF;
    bare := regexp_replace(bare, '(?<=' || unspaced || ') | (?=' || unspaced || ')', '', 'g');
    RETURN coalesce(nullif(normalize(bare), ''), folded);
END $$;

-- As in 0002, but the word is folded as the space's own words were.
CREATE OR REPLACE FUNCTION wordstill.find_word(space_id integer, word text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT coalesce(
        (SELECT word FROM wordstill.space_word WHERE space_id = $1 AND word = $2 COLLATE "C"),
        (SELECT coalesce(
            (SELECT word FROM wordstill.space_word WHERE space_id = $1 AND word = folded),
            (SELECT word FROM wordstill.space_alias WHERE space_id = $1 AND alias = folded))
         FROM (SELECT wordstill.fold($2, language, rules) COLLATE "C" AS folded
               FROM wordstill.space WHERE id = $1 OFFSET 0) AS typed))
$$;
