-- Apply :verdicts to :pairs, both of which are JSON lists, and return the pairs that a search then follows.
SELECT word, neighbour, is_accepted
FROM (SELECT array_agg(pair ->> 0) AS words, array_agg(pair ->> 1) AS neighbours FROM jsonb_array_elements(:pairs) AS pair) AS given,
     wordstill.apply_verdicts(words, neighbours, NULL, ARRAY(SELECT jsonb_populate_recordset(NULL::wordstill.verdict, :verdicts)))
WHERE is_followed
