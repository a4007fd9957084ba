-- Add verdicts to those of :name. The caller holds their lock, so their times are in the order of their commits.
INSERT INTO wordstill.verdict (space, word, neighbour, is_accepted, relation, decided_at, headword, neighbour_headword)
SELECT :name, word, neighbour, verdict = 'accept', relation, statement_timestamp(), headword, neighbour_headword
FROM unnest(:word::text[], :neighbour::text[], :verdict::text[], :relation::text[], :headword::text[], :neighbour_headword::text[])
     AS new (word, neighbour, verdict, relation, headword, neighbour_headword)
WHERE verdict IS NOT NULL
ON CONFLICT DO NOTHING
