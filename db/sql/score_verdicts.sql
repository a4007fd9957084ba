-- Store the cosine in :vectors of each accepted pair of :name that has none yet.
UPDATE wordstill.verdict SET score = scored.cosine
FROM (
    SELECT word, neighbour, nullif(1 - (
        (SELECT embedding FROM :vectors AS own WHERE own.word = headword)
        <=> (SELECT embedding FROM :vectors AS other WHERE other.word = neighbour_headword)), 'NaN') AS cosine
    FROM wordstill.verdict WHERE space = :name AND is_accepted AND score IS NULL OFFSET 0
) AS scored
WHERE space = :name AND (verdict.word, verdict.neighbour) = (scored.word, scored.neighbour) AND cosine IS NOT NULL
