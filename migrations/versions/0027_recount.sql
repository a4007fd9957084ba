-- Telling a name from a plural takes a pass over the sentences, so it is left to the next ingest or update.
ALTER TABLE wordstill.corpus ADD needs_recount boolean NOT NULL DEFAULT false;

UPDATE wordstill.corpus SET needs_recount = true
WHERE language = 'en' AND EXISTS (
    SELECT FROM wordstill.token AS plural
    JOIN wordstill.token_count ON token_count.corpus_id = corpus.id AND token_id = plural.id
    JOIN wordstill.word ON word.corpus_id = corpus.id AND word.id = word_id AND word.text = plural.folded
    JOIN wordstill.token AS singular ON singular.corpus_id = corpus.id AND singular.folded IN (
        left(plural.folded, -1), regexp_replace(plural.folded, 'es$', ''), regexp_replace(plural.folded, 'ies$', 'y'))
    WHERE plural.corpus_id = corpus.id AND singular.folded <> plural.folded
      AND plural.text ~ '^[A-Z].{2,}[sS]$|^[A-Z]{2}s$');
