-- Store the cosine in :vectors of each accepted pair of :name that has none yet.
UPDATE wordstill.verdict SET score = nullif(1 - (
    (SELECT embedding FROM :vectors AS own WHERE own.word = headword)
    <=> (SELECT embedding FROM :vectors AS other WHERE other.word = neighbour_headword)), 'NaN')
WHERE space = :name AND is_accepted AND score IS NULL
  AND (SELECT count(*) FROM :vectors AS known WHERE known.word IN (headword, neighbour_headword)) = 2
