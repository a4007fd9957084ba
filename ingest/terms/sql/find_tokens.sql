-- List the tokens of each of :spellings, as it was :typed. `spelling` is its index, and `split` has spaces
-- between its pieces.
SELECT (number - 1)::integer AS spelling, array_to_string(split, ' ') AS split,
       place, id, text, folded, kind, occurrences, openings, word, is_form
FROM unnest(:spellings::text[], :typed::text[]) WITH ORDINALITY AS listed (spelling, typed, number),
     wordstill.find_tokens(:corpus, spelling, typed, :plurals) AS token
