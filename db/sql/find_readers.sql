-- The other transactions in this database that have locked one of :tables or, with :snapshots, hold a snapshot.
-- The snapshots of Wordstill's own writers do not count. They lock the spaces that they read, and one may be
-- waiting for the command that asks. They are known by the advisory lock :writers.
SELECT DISTINCT virtualtransaction, pid
FROM pg_locks
WHERE pid IS DISTINCT FROM pg_backend_pid() AND (
    database = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND relation IN (SELECT to_regclass(name) FROM unnest(:tables::text[]) AS name)
    AND pid NOT IN (SELECT pid FROM pg_stat_activity WHERE usesysid IS NULL)  -- Autovacuum gives way.
    OR :snapshots AND locktype = 'virtualxid' AND pid IN (
        SELECT pid FROM pg_stat_activity
        WHERE datname = current_database() AND backend_xmin IS NOT NULL AND usesysid IS NOT NULL
        EXCEPT
        SELECT pid FROM pg_locks
        WHERE locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = :writers
    )
)
