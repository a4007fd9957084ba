-- Find every version of the documents with one of :ids, whose hashes are :keys, and delete the successions between them.
WITH RECURSIVE own AS NOT MATERIALIZED (
    -- A record that repeated an id got a suffix: # and 12 digits of its digest.
    SELECT id, key, title, retired_in, user_id,
           CASE WHEN path_key IS NOT NULL THEN user_id
                ELSE regexp_replace(user_id, '#' || left(replace(digest::text, '-', ''), 12) || '$', '') END AS plain_id
    FROM wordstill.document WHERE corpus_id = :corpus
), link AS NOT MATERIALIZED (
    SELECT * FROM wordstill.succession WHERE corpus_id = :corpus
), given AS (
    SELECT * FROM unnest(:ids::text[], :keys::uuid[]) AS given (asked, key)
), renamed (asked, key, since) AS (
    -- An id that no document has now stands for the file that had it last.
    SELECT asked, key, (SELECT max(retired_in) - 1 FROM link WHERE link.key = given.key AND is_rename)
    FROM given WHERE NOT EXISTS (SELECT FROM own WHERE own.key = given.key AND retired_in IS NULL)
    UNION
    SELECT asked, successor_key, retired_in FROM renamed, LATERAL (
        SELECT * FROM link WHERE link.key = renamed.key AND is_rename AND retired_in > since ORDER BY retired_in LIMIT 1
    ) AS next
), wanted AS (
    SELECT asked, asked AS user_id FROM given
    UNION
    SELECT asked, user_id FROM own
    JOIN (SELECT DISTINCT ON (asked) * FROM renamed ORDER BY asked, since DESC) AS last USING (key)
), named AS (
    SELECT own.key, own.title, wanted.* FROM own JOIN wanted ON wanted.user_id = own.plain_id
    UNION SELECT own.key, own.title, wanted.* FROM own JOIN wanted USING (user_id)
), reached (asked, key, until) AS (
    -- `until` is the last revision at which that id was the document's, or null if all of its versions are wanted.
    SELECT asked, key, NULL::integer FROM given
    UNION
    SELECT asked, key, NULL FROM named
    UNION
    SELECT asked, own.key, NULL FROM own  -- The later parts of a long file.
    JOIN named ON named.user_id = substring(own.plain_id FROM '^(.*)#[0-9]+$') AND named.title = own.title AND own.title <> ''
    UNION
    SELECT asked, link.key, link.retired_in FROM reached
    JOIN link ON successor_key = reached.key AND (until IS NULL OR successor_added_in < until)
), unlinked AS (
    DELETE FROM wordstill.succession USING reached
    WHERE corpus_id = :corpus AND succession.key = reached.key AND (until IS NULL OR retired_in <= until)
)
SELECT DISTINCT id, asked, retired_in IS NULL AS is_live
FROM own JOIN reached USING (key) WHERE until IS NULL OR retired_in <= until
