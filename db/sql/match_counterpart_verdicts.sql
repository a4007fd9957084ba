-- Tie each verdict on counterparts to the headwords that its terms now have.
UPDATE wordstill.counterpart_verdict
SET word = wordstill.verdict_headword(own.id, term), neighbour = wordstill.verdict_headword(theirs.id, counterpart)
FROM wordstill.space AS own, wordstill.space AS theirs
WHERE own.name = space AND theirs.name = other AND own.published_at IS NOT NULL AND theirs.published_at IS NOT NULL
  AND (word, neighbour) <> (wordstill.verdict_headword(own.id, term), wordstill.verdict_headword(theirs.id, counterpart))
