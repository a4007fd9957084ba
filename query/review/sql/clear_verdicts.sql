-- Delete the verdicts of :name that new ones overrule: those on the same headwords that say something else.
DELETE FROM wordstill.verdict AS stored
USING unnest(:headword::text[], :neighbour_headword::text[], :verdict::text[], :relation::text[])
      AS new (headword, neighbour_headword, verdict, relation)
WHERE space = :name AND (stored.headword, stored.neighbour_headword) = (new.headword, new.neighbour_headword)
  AND (is_accepted, stored.relation) IS DISTINCT FROM (new.verdict = 'accept', new.relation)
