-- The tables, views, functions and types in the schema wordstill, each with its kind as DROP names it.
SELECT CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END AS kind, oid::regclass::text AS name FROM pg_class
WHERE relnamespace = 'wordstill'::regnamespace AND relkind IN ('r', 'p', 'v')
UNION ALL
SELECT 'ROUTINE', oid::regprocedure::text FROM pg_proc WHERE pronamespace = 'wordstill'::regnamespace
UNION ALL
SELECT 'TYPE', oid::regtype::text FROM pg_type
WHERE typnamespace = 'wordstill'::regnamespace
  AND (typtype = 'e' OR typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c'))
