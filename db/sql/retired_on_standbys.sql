-- The retired tables that no snapshot on a standby can need any more. With hot_standby_feedback, a standby reports
-- its oldest snapshot. One that reports none is given an hour.
SELECT space_id FROM wordstill.retired_vectors AS retired
WHERE NOT EXISTS (
    SELECT FROM pg_stat_replication AS sender
    JOIN pg_stat_activity AS process ON process.pid = sender.pid AND process.datname IS NULL  -- not a logical one
    LEFT JOIN pg_replication_slots AS slot ON active_pid = sender.pid
    WHERE coalesce(age(coalesce(slot.xmin, sender.backend_xmin)) >= age(retired.xmin),
                   retired_at > clock_timestamp() - interval '1 hour'))
