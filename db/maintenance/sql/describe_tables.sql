-- Those of the tables :names that the store has, each with its columns and the other tables that it refers to.
SELECT relname::text AS name,
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = own.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) AS columns,
       ARRAY(SELECT other.relname::text FROM pg_constraint JOIN pg_class AS other ON other.oid = confrelid
             WHERE conrelid = own.oid AND confrelid <> conrelid ORDER BY 1) AS refers_to
FROM pg_class AS own
WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'r' AND relname = ANY (:names)
ORDER BY 1
