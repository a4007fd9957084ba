-- The objects outside the schema wordstill that depend on one inside it.
SELECT DISTINCT pg_describe_object(classid, objid, 0) AS name
FROM pg_depend, pg_identify_object(refclassid, refobjid, 0) AS used,
     pg_identify_object_as_address(classid, objid, 0) AS own
WHERE deptype = 'n' AND used.schema = 'wordstill' AND own.object_names[1] <> 'wordstill'
