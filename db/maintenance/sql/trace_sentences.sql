-- Fill pg_temp.fate: say where each own sentence of the documents in pg_temp.leaving went when they were retired.
--
-- A document's own sentences are those that the fewest documents had when it was added, so a footer is not one.
-- A sentence is kept if the next version under the same id has it, or if another document gained it in that revision.
-- Those that lost it and those that gained it are paired one to one. One that is not kept may yet turn up
-- elsewhere, earlier or later, and then its latest holder is the successor.
INSERT INTO pg_temp.fate (id, hash, words, is_kept, successor_id)
WITH held AS MATERIALIZED (
    SELECT DISTINCT ON (hash, document.id) hash, document.id, key, words, added_in,
           coalesce(leaving.revision, retired_in) AS retired_in, leaving.id IS NOT NULL AS is_leaving
    FROM wordstill.sentence
    JOIN wordstill.document ON document.id = document_id
    LEFT JOIN pg_temp.leaving ON leaving.id = document.id
    WHERE sentence.id BETWEEN :first AND :last AND hash IN (
        SELECT hash FROM wordstill.sentence
        WHERE id BETWEEN :first AND :last AND document_id IN (SELECT id FROM pg_temp.leaving))
), event AS (
    SELECT held.*, revision, change,
           sum(change) OVER (PARTITION BY hash ORDER BY revision) AS holders,
           sum(change) OVER (PARTITION BY hash, revision, key) = 0 AS keeps_id
    FROM held, LATERAL (VALUES (added_in, 1), (retired_in, -1)) AS changes (revision, change)
    WHERE revision IS NOT NULL
), marked AS (
    -- Arrivals have the change 1. Of the departures, only those of own sentences are wanted.
    SELECT *, min(holders) FILTER (WHERE change = 1) OVER (PARTITION BY id, hash)
              = min(holders) FILTER (WHERE change = 1) OVER (PARTITION BY id) AS is_own
    FROM event
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY hash, revision, change, keeps_id ORDER BY id) AS place
    FROM marked WHERE change = 1 OR is_leaving AND is_own
), paired AS (
    SELECT *, min(id) FILTER (WHERE change = 1) OVER (PARTITION BY hash, revision, keeps_id, place) AS partner,
           first_value(id) OVER (PARTITION BY hash ORDER BY retired_in DESC NULLS FIRST, id DESC) AS latest
    FROM ranked
)
SELECT id, hash, words, keeps_id OR partner IS NOT NULL,
       CASE WHEN NOT keeps_id THEN coalesce(partner, nullif(latest, id)) END
FROM paired WHERE change = -1
