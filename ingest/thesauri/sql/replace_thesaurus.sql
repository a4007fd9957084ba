-- Delete the imported concepts of :space, and store what the next file says beside its own, the :ids. If the two share
-- a concept, it is a new version: a workbook keeps the earlier graph, and deleted rows stay deleted.
WITH links AS (DELETE FROM wordstill.imported_link WHERE space = :space),
     concepts AS (DELETE FROM wordstill.imported_concept WHERE space = :space RETURNING id)
INSERT INTO wordstill.imported_thesaurus (space, base_uri, graph, deleted_ids)
SELECT :space, CASE :graph WHEN '' THEN earlier.base_uri ELSE :base_uri END, coalesce(nullif(:graph, ''), earlier.graph, ''),
       ARRAY(SELECT unnest(earlier.deleted_ids || :deleted_ids::text[]) EXCEPT SELECT unnest(:ids::text[]))
FROM (SELECT count(*) AS shared FROM concepts JOIN unnest(:ids::text[]) AS id USING (id)) AS overlap
LEFT JOIN wordstill.imported_thesaurus AS earlier ON space = :space AND shared > 0
ON CONFLICT (space) DO UPDATE SET base_uri = excluded.base_uri, graph = excluded.graph, deleted_ids = excluded.deleted_ids
