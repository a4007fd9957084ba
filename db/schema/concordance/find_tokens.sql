-- Returns the tokens that count as a folded word or phrase, at each `place` of each `split`, in any case. With
-- `plurals`, the last stands for its whole `word`, singular and plural. `typed` is the spelling as it was asked for,
-- or NULL for a form of another word, which leaves out a name beside it. `is_form` says that the token's spelling leads back to `word`.
CREATE OR REPLACE FUNCTION wordstill.find_tokens(corpus integer, spelling text, typed text, plurals boolean)
RETURNS TABLE (
    split text[], place integer, id integer, text text, folded text, kind text,
    occurrences bigint, openings bigint, is_name boolean, word text, is_form boolean
) LANGUAGE sql STABLE PARALLEL SAFE ROWS 3 AS $$
    SELECT pieces, place::integer - 1, token.id, token.text, folded, kind, occurrences, openings, is_name, word.text,
           length > 1 OR folded = piece OR word.id = (SELECT id FROM wordstill.word_meant(corpus, folded, folded))
    -- Plain letters are never cut, and most spellings have nothing else.
    FROM (SELECT ARRAY[spelling] COLLATE "C" WHERE spelling COLLATE "C" ~ '^[a-z]+$'
          UNION ALL SELECT * FROM wordstill.split_spelling(corpus, spelling) WHERE spelling COLLATE "C" !~ '^[a-z]+$'
         ) AS cut (pieces), cardinality(pieces) AS length,
         unnest(pieces) WITH ORDINALITY AS listed (piece, place),
         LATERAL (SELECT id, text, frequency, CASE WHEN $4 THEN meant.plurals || text ELSE ARRAY[piece] END
                  FROM wordstill.word_meant(corpus, piece, CASE WHEN length = 1 THEN typed END) AS meant WHERE place = length
                  UNION ALL SELECT NULL, NULL, NULL, ARRAY[piece] WHERE place < length) AS word (id, text, frequency, spellings),
         LATERAL (SELECT * FROM wordstill.token WHERE corpus_id + 0 = corpus AND folded = ANY (spellings COLLATE "C") OFFSET 0) AS token,
         LATERAL (SELECT * FROM wordstill.token_count WHERE corpus_id = corpus AND token_id = token.id OFFSET 0) AS counted
    -- A phrase tells its own meaning: "microsoft windows" needs no capital.
    WHERE length > 1 OR NOT $4 OR word_id = word.id AND (typed IS NOT NULL OR NOT is_name OR occurrences = frequency)
$$;
