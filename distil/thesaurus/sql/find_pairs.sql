-- Compare :words with the words of the cells that they probe, and note who is within whose radius.
-- With :only_searched, compare them only with the words that have no entry to mend.
--
-- It goes cell by cell. OFFSET 0 and LEFT JOIN make the cell's words the inner, materialised side of the join,
-- where they stay in the processor's cache.
WITH visit AS (
    SELECT cell, array_agg(place) AS places
    FROM (SELECT unnest(probes) AS cell, ctid AS place FROM :cells WHERE word = ANY (:words::text[])) AS probe
    GROUP BY cell
), pair AS MATERIALIZED (
    SELECT near.* FROM visit, LATERAL (
        -- Rows are laid out in the order in which columns are named, and the join reads only as far as it needs.
        SELECT num_nulls(member.most_bits, member.radius, member.code, member.embedding) = 0 AS is_pair,
               visitor.place AS visitor_place, visitor.word AS visitor, visitor.radius AS visitor_radius,
               member.place AS member_place, member.word AS member, member.radius AS member_radius,
               member.embedding <=> visitor.embedding AS distance,
               -- An entry that is being mended has its unchanged neighbours already.
               visitor.is_searched OR member.is_changed AS is_new_to_visitor,
               -- A member that probes the visitor's cell finds the pair itself.
               (member.is_searched OR visitor.is_changed) AND visitor.cell <> ALL (member.probes) AS is_new_to_member
        FROM (SELECT unnest(places) AS place) AS visiting
        CROSS JOIN LATERAL (
            SELECT most_bits, code, radius, embedding, cell, is_searched, is_changed, ctid AS place, word
            FROM :cells WHERE ctid = visiting.place OFFSET 0
        ) AS visitor
        LEFT JOIN (
            SELECT most_bits, code, radius, embedding, probes, is_searched, is_changed, ctid AS place, word
            FROM :cells WHERE cell = visit.cell AND (is_searched OR NOT :only_searched) OFFSET 0
        ) AS member
        ON member.code <~> visitor.code <= greatest(member.most_bits, visitor.most_bits)
        AND member.embedding <=> visitor.embedding <= greatest(member.radius, visitor.radius)
        OFFSET 0
    ) AS near
    WHERE is_pair AND member <> visitor
)
INSERT INTO :pairs
SELECT place, array_agg(neighbour), array_agg((1 - distance)::real)
FROM (
    SELECT visitor_place, member, distance FROM pair WHERE is_new_to_visitor AND distance <= visitor_radius
    UNION ALL
    SELECT member_place, visitor, distance FROM pair WHERE is_new_to_member AND distance <= member_radius
) AS found (place, neighbour, distance)
GROUP BY place
