-- The views and functions in the schema wordstill. `version` changes whenever one is replaced.
SELECT name::text, kind, signature, version::text, coalesce(description, '') AS comment
FROM (
    SELECT relname, 'VIEW', oid::regclass::text, ctid, oid, tableoid
    FROM pg_class WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'v'
    UNION ALL
    SELECT proname, 'ROUTINE', oid::regprocedure::text, ctid, oid, tableoid
    FROM pg_proc WHERE pronamespace = 'wordstill'::regnamespace
) AS listed (name, kind, signature, version, id, catalogue)
LEFT JOIN pg_description ON (objoid, classoid, objsubid) = (id, catalogue, 0)
