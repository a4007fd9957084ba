-- Make the empty tables in which documents are traced, and renew the statistics that tracing needs.
DROP TABLE IF EXISTS pg_temp.leaving, pg_temp.fate, pg_temp.successor;
CREATE TEMP TABLE leaving (id bigint, revision integer) ON COMMIT DROP;
CREATE TEMP TABLE fate (id bigint, hash bigint, words integer, is_kept boolean, successor_id bigint) ON COMMIT DROP;
CREATE TEMP TABLE successor (id bigint, successor_id bigint, is_rename boolean) ON COMMIT DROP;
ANALYZE wordstill.document, wordstill.sentence (id, document_id, hash)
