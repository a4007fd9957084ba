-- Give the pair with this :key to :browser for a minute. No row is returned if another has it.
INSERT INTO wordstill.review_lease AS lease VALUES (hash_array_extended(:key::text[], 0), :browser, now() + '1 minute')
ON CONFLICT (pair) DO UPDATE SET expires_at = excluded.expires_at WHERE lease.browser = :browser
RETURNING pair
