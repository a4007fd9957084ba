-- List the pairs of the space :space that have one of :relations, each with the time since when it has been proposed.
-- That carries over from the published space of the same name, which may be this one.
WITH earlier AS MATERIALIZED (
    SELECT word, neighbour, is_sure, since FROM wordstill.proposal
    WHERE space_id = (SELECT id FROM wordstill.space WHERE name = :name AND published_at IS NOT NULL)
), proposed AS MATERIALIZED (
    SELECT least(word, neighbour) AS word, greatest(word, neighbour) AS neighbour,
           bool_or(confidence >= :sure::real) AS is_sure
    FROM wordstill.judged_entry, unnest(neighbours, relations, confidences) AS judged (neighbour, relation, confidence)
    WHERE space_id = :space AND relation = ANY (:relations::text[])
    GROUP BY 1, 2
), joined AS MATERIALIZED (
    SELECT word, neighbour, proposed.is_sure,
           CASE WHEN earlier.is_sure OR NOT proposed.is_sure THEN since END AS since
    FROM proposed FULL JOIN earlier USING (word, neighbour)
), dropped AS (
    DELETE FROM wordstill.proposal
    WHERE space_id = :space AND (word, neighbour) IN (SELECT word, neighbour FROM joined WHERE is_sure IS NULL)
)
INSERT INTO wordstill.proposal (space_id, word, neighbour, is_sure, since)
SELECT :space, word, neighbour, is_sure, coalesce(since, now()) FROM joined WHERE is_sure IS NOT NULL
ON CONFLICT (space_id, word, neighbour) DO UPDATE SET is_sure = excluded.is_sure, since = excluded.since
