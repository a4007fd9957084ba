-- The statements that let those who read the store also read the tables and views that are not among :earlier.
-- Only a grant on all tables gives a role the private table space_word.
SELECT format('GRANT SELECT ON %s TO %s', added.oid::regclass,
              CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END) AS statement
FROM pg_class AS added, aclexplode((SELECT relacl FROM pg_class WHERE oid = to_regclass('wordstill.space_word')))
WHERE relnamespace = 'wordstill'::regnamespace AND relkind IN ('r', 'p', 'v')
  AND added.oid <> ALL (:earlier::oid[]) AND privilege_type = 'SELECT'
