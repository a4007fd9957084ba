-- The store's views and tables. Giving one to its own owner locks only it, where LOCK would follow a view's tables.
SELECT oid, oid::regclass::text AS name, relkind = 'v' AS is_view,
       CASE WHEN pg_has_role(relowner, 'USAGE') AND NOT relispartition
            THEN format('ALTER TABLE %s OWNER TO %s;', oid::regclass, relowner::regrole) ELSE '' END AS lock
FROM pg_class WHERE relnamespace = to_regnamespace('wordstill') AND relkind IN ('r', 'p', 'v')
