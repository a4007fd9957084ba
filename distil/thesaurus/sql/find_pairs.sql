-- Compare :words with the words of the cells that they probe, and note who is within whose radius.
--
-- It goes cell by cell. OFFSET 0 and LEFT JOIN make the cell's words the inner, materialised side of the join,
-- where they stay in the processor's cache.
WITH visit AS (
    SELECT cell, array_agg(place) AS places
    FROM (SELECT unnest(probes) AS cell, ctid AS place FROM :cells WHERE word = ANY (:words::text[])) AS probe
    GROUP BY cell
), pair AS MATERIALIZED (
    SELECT visitor_place, visitor, member_place, member, (1 - distance)::real AS score,
           distance <= visitor_radius AS is_near_visitor,
           -- A member that probes the visitor's cell finds the pair itself.
           distance <= member_radius AND visitor_cell <> ALL (member_probes) AS is_near_member
    FROM visit, LATERAL (
        -- Rows are laid out in the order in which columns are named, and the join reads only as far as it needs.
        SELECT num_nulls(member.most_bits, member.code, member.radius, member.embedding) = 0 AS is_pair,
               visitor.place AS visitor_place, visitor.word AS visitor, visitor.radius AS visitor_radius,
               member.place AS member_place, member.word AS member, member.radius AS member_radius,
               member.embedding <=> visitor.embedding AS distance,
               visitor.cell AS visitor_cell, member.probes AS member_probes
        FROM (SELECT unnest(places) AS place) AS visiting
        CROSS JOIN LATERAL (
            SELECT most_bits, code, radius, embedding, cell, ctid AS place, word
            FROM :cells WHERE ctid = visiting.place OFFSET 0
        ) AS visitor
        LEFT JOIN (
            SELECT most_bits, code, radius, embedding, probes, ctid AS place, word
            FROM :cells WHERE cell = visit.cell OFFSET 0
        ) AS member
        ON member.code <~> visitor.code <= float8larger(member.most_bits, visitor.most_bits)
        AND member.embedding <=> visitor.embedding <= float8larger(member.radius, visitor.radius)
        OFFSET 0
    ) AS near
    WHERE is_pair AND member <> visitor
)
INSERT INTO :pairs
SELECT place, array_agg(neighbour), array_agg(score)
FROM (
    SELECT visitor_place, member, score FROM pair WHERE is_near_visitor
    UNION ALL
    SELECT member_place, visitor, score FROM pair WHERE is_near_member
) AS found (place, neighbour, score)
GROUP BY place
