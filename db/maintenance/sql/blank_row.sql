-- A value without meaning for each column of :table, as JSON.
SELECT json_object_agg(attname, CASE
    WHEN typcategory = 'A' THEN '{}'
    WHEN typcategory = 'B' THEN 'true'
    WHEN typcategory = 'D' THEN 'epoch'
    WHEN typcategory = 'E' THEN (SELECT min(enumlabel)::text FROM pg_enum WHERE enumtypid = atttypid)
    WHEN typcategory = 'N' THEN '0'
    WHEN typcategory = 'S' THEN chr(1)  -- No corpus or space can have this name.
    WHEN typname = 'uuid' THEN repeat('0', 32)
    WHEN typname = 'sparsevec' THEN '{}/1'
    ELSE '[0]' END)::text AS json
FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
WHERE attrelid = :table::regclass AND attnum > 0 AND NOT attisdropped
