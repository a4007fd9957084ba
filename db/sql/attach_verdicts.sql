-- Find the words of the space :space that the verdicts of :name stand for, and forget the earlier space's cosines.
UPDATE wordstill.verdict
SET headword = coalesce(wordstill.find_word(:space, word), word),
    neighbour_headword = coalesce(wordstill.find_word(:space, nullif(neighbour, '')), neighbour),
    score = NULL
WHERE space = :name
