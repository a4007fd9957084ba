-- Store what a thesaurus's file says beside its concepts, the :ids, while the concepts before it are still there.
-- If it shares one with those, it is their next version: a workbook keeps their graph, and deleted rows stay deleted.
INSERT INTO wordstill.imported_thesaurus (space, base_uri, graph, deleted_ids)
SELECT :space, CASE WHEN :graph = '' THEN earlier.base_uri ELSE :base_uri END, coalesce(nullif(:graph, ''), earlier.graph, ''),
       ARRAY(SELECT unnest(earlier.deleted_ids || :deleted_ids::text[]) EXCEPT SELECT unnest(:ids::text[]))
FROM (SELECT) AS one_row LEFT JOIN wordstill.imported_thesaurus AS earlier
     ON space = :space AND EXISTS (SELECT FROM wordstill.imported_concept WHERE space = :space AND id = ANY (:ids::text[]))
ON CONFLICT (space) DO UPDATE SET base_uri = excluded.base_uri, graph = excluded.graph, deleted_ids = excluded.deleted_ids
