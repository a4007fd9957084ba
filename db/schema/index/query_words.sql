-- Returns a text's first 300 words, each with its key, and with its stem's id if the index has that. `stem` is
-- given only for a word that the index does not list.
CREATE OR REPLACE FUNCTION wordstill.query_words(space_id integer, text text)
RETURNS TABLE (place integer, key text, stem text, stem_id integer, is_listed boolean)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT place, key, stem, coalesce(listed.stem_id, (
               SELECT id FROM wordstill.indexed_stem WHERE space_id = $1 AND stem = unlisted.stem AND NOT is_stop_word)),
           listed.stem_id IS NOT NULL
    FROM (SELECT place::integer / 2 AS place, language, wordstill.fold(piece, language, rules) AS spelling
          FROM wordstill.space, unnest((wordstill.split_words($2))[:600]) WITH ORDINALITY AS cut (piece, place)
          WHERE id = $1 AND place % 2 = 0 OFFSET 0) AS typed
    CROSS JOIN LATERAL (SELECT wordstill.word_key(spelling) COLLATE "C" AS key OFFSET 0) AS keyed
    LEFT JOIN LATERAL (SELECT stem_id FROM wordstill.indexed_word
                       WHERE space_id = $1 AND key = keyed.key LIMIT 1) AS listed ON true
    LEFT JOIN LATERAL (SELECT wordstill.word_key((ts_lexize(wordstill.stemmer(language), spelling))[1]) COLLATE "C" AS stem
                       WHERE listed.stem_id IS NULL OFFSET 0) AS unlisted ON true
$$;
