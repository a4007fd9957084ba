-- Apply :verdicts to :pairs, both of which are JSON lists, and return the pairs that a search then follows.
SELECT word, neighbour, is_accepted
FROM (SELECT array_agg(pair ->> 0) AS words, array_agg(pair ->> 1) AS neighbours FROM jsonb_array_elements(:pairs) AS pair) AS given,
     (SELECT array_agg(own) AS verdicts, array_agg(headword) AS named FROM jsonb_populate_recordset(NULL::wordstill.verdict, :verdicts) AS own) AS said,
     wordstill.apply_verdicts(words || named COLLATE "default", neighbours, NULL, verdicts)
WHERE is_followed
