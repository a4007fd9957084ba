-- Find every version of the documents with one of :ids. This includes those whose id got a suffix: a later
-- part of a long file (#2), or a second document with the same id (# and 12 digits of its digest).
WITH wanted AS (SELECT DISTINCT unnest(:ids::text[]) AS user_id), own AS NOT MATERIALIZED (
    SELECT id, title, retired_in, user_id,
           regexp_replace(user_id, '#' || left(replace(digest::text, '-', ''), 12) || '$', '') AS plain_id
    FROM wordstill.document WHERE corpus_id = :corpus
), named AS (
    SELECT own.*, wanted.user_id AS asked FROM own JOIN wanted ON wanted.user_id = own.plain_id
    UNION SELECT own.*, wanted.user_id FROM own JOIN wanted USING (user_id)
)
SELECT id, asked, retired_in IS NULL AS is_live FROM named
UNION
SELECT own.id, asked, own.retired_in IS NULL FROM own
JOIN named ON named.asked = substring(own.plain_id FROM '^(.*)#[0-9]+$') AND named.title = own.title AND own.title <> ''
