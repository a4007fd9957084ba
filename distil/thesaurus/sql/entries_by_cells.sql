-- Store the entries of those of :words that have :k neighbours in the cells that they probe, and spares up to :kept.
-- Sorting a pair costs more than comparing it, so each word first gets a reach: the distance to look within.
--
-- With an :earlier thesaurus, an unchanged word's entry and spares hold all that was within its reach. So it keeps
-- that reach and its neighbours that are not :changed, and is compared with the changed words alone.
--
-- Each OFFSET 0 fixes the order of a join.
WITH target AS MATERIALIZED (
    SELECT own.ctid AS place, word, probes, reach, carried_words, carried_scores,
           -- Codes differ in each bit with a chance of angle / pi. This allows two standard deviations more.
           :bits::integer * chance + 2 * sqrt(:bits::integer * chance * (1 - chance)) + 1 AS most_bits
    FROM :cells AS own
    LEFT JOIN LATERAL (
        SELECT neighbours || spare_neighbours AS carried_words, scores || spare_scores AS carried_scores
        FROM wordstill.thesaurus_entry
        WHERE build_id = :earlier::integer AND word = own.word AND spare_scores IS NOT NULL AND NOT own.is_changed
        OFFSET 0
    ) AS carried ON true,
    LATERAL (
        SELECT 1e-6 + CASE WHEN :earlier::integer IS NULL THEN coalesce((
            SELECT marker.embedding <=> own.embedding FROM :cells AS marker
            WHERE marker.is_marker AND marker.cell = ANY (own.probes[ 1 : :near::integer ])
            ORDER BY 1 OFFSET :marker::integer LIMIT 1
        ), 2) ELSE 1 - carried_scores[cardinality(carried_scores)] END AS reach
        OFFSET 0
    ) AS guessed,
    LATERAL (SELECT acos(greatest(1 - reach, -1)) / pi() AS chance) AS angle
    WHERE word = ANY (:words::text[]) AND reach IS NOT NULL
), visit AS (
    SELECT cell, array_agg(place) AS places, array_agg(reach) AS reaches, array_agg(most_bits) AS limits
    FROM (SELECT unnest(probes) AS cell, place, reach, most_bits FROM target) AS probe
    GROUP BY cell
), found AS (
    SELECT place, array_agg(neighbour) AS words, array_agg(score) AS scores
    FROM visit, LATERAL (
        SELECT place, member.word AS neighbour, (1 - (member.embedding <=> visitor.embedding))::real AS score
        FROM (
            SELECT code, most_bits, embedding, reach, place
            FROM (SELECT unnest(places) AS place, unnest(reaches) AS reach, unnest(limits) AS most_bits) AS listed,
                 LATERAL (SELECT code, embedding FROM :cells WHERE ctid = place OFFSET 0) AS own
            OFFSET 0
        ) AS visitor, (
            SELECT code, embedding, word FROM :cells
            WHERE cell = visit.cell AND (is_changed OR :earlier::integer IS NULL) OFFSET 0
        ) AS member
        WHERE member.code <~> visitor.code <= most_bits AND member.embedding <=> visitor.embedding <= reach
        OFFSET 0
    ) AS pair
    GROUP BY place
)
INSERT INTO wordstill.thesaurus_entry (build_id, word, neighbours, scores, spare_neighbours, spare_scores)
SELECT :build, word, best.words[ 1 : :k::integer ], best.scores[ 1 : :k::integer ],
       best.words[ :k::integer + 1 : ], best.scores[ :k::integer + 1 : ]
FROM target LEFT JOIN found USING (place),
LATERAL (
    SELECT array_agg(neighbour) AS words, array_agg(score) AS scores
    FROM (
        SELECT * FROM (
            SELECT * FROM (SELECT unnest(found.words) AS neighbour, unnest(found.scores) AS score) AS new
            WHERE neighbour <> target.word
            UNION ALL
            SELECT * FROM (SELECT unnest(carried_words) AS neighbour, unnest(carried_scores)) AS old
            WHERE neighbour <> ALL (:changed::text[])
        ) AS candidate
        ORDER BY score DESC, neighbour COLLATE "C" LIMIT :kept::integer
    ) AS ranked
) AS best
WHERE cardinality(best.words) >= :k::integer
