-- The vectors of the published spaces. The view covers a table for each width, so this also runs for a new width.
-- Attaching and dropping a partition ignore snapshots, so the view itself shows only the tables of the spaces
-- that its snapshot sees. A READ COMMITTED transaction may go on using a plan that was made before the new
-- table was attached. So it keeps the table that was current when it began, for as long as that exists.
SELECT pg_advisory_xact_lock(hashtextextended('wordstill widths', 0));
DO $$
DECLARE
    all_widths CONSTANT text := (
        SELECT string_agg(format('SELECT space, word, embedding::halfvec, space_id FROM wordstill.%I', relname),
                          ' UNION ALL ' ORDER BY relname)
        FROM pg_class
        WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'p' AND relname ~ '^vectors_\d+$');
    no_rows CONSTANT text :=
        'SELECT NULL::text COLLATE "C" AS space, NULL::text COLLATE "C" AS word, NULL::halfvec AS embedding, '
        '0 AS space_id WHERE false';
BEGIN
    -- The filter stands outside the UNION ALL, or no index could supply the order of a search.
    EXECUTE format($view$
        CREATE OR REPLACE VIEW wordstill.word_vectors AS
        SELECT space, word, embedding FROM (%s) AS stored
        WHERE space_id = ANY (ARRAY(
            SELECT coalesce(earlier.space_id, id)
            FROM wordstill.space LEFT JOIN (
                SELECT name, min(space_id) AS space_id FROM wordstill.retired_vectors
                WHERE retired_at > now() AND current_setting('transaction_isolation') LIKE 'read %%'
                GROUP BY name
            ) AS earlier ON earlier.name = space.name AND published_at > now()
            WHERE published_at IS NOT NULL)) $view$,
        coalesce(all_widths, no_rows));
END $$;
