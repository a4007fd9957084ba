-- Each corpus, with its size and the counts of what ingest left out.
CREATE OR REPLACE VIEW wordstill.corpora AS
SELECT name AS corpus, kind, language, revision, documents, sentences, words,
       (SELECT coalesce(jsonb_object_agg(reason, total), '{}')
        FROM (SELECT key AS reason, sum(value::bigint) AS total
              FROM (SELECT corpus.skipped UNION ALL
                    SELECT source.skipped FROM wordstill.source WHERE corpus_id = corpus.id) AS part (counts),
                   jsonb_each_text(counts)
              GROUP BY key) AS totals) AS skipped,
       ingested_at, rules
FROM wordstill.corpus;
