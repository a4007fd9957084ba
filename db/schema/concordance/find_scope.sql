-- Returns the corpus to read, and the space whose forms of a word count as that word, if there is one.
CREATE OR REPLACE FUNCTION wordstill.find_scope(corpus text, space text, OUT corpus_id integer, OUT space_id integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF space IS NOT NULL THEN space_id := wordstill.find_space(space); END IF;
    SELECT own.id INTO corpus_id FROM wordstill.corpus AS own
    WHERE revision > 0 AND CASE
        WHEN $1 IS NOT NULL THEN own.name = $1 COLLATE "C"
        WHEN $2 IS NOT NULL THEN own.id = (SELECT s.corpus_id FROM wordstill.space AS s WHERE s.id = space_id)
        ELSE kind = 'text' END
    ORDER BY ingested_at DESC, own.id DESC LIMIT 1;
    IF corpus_id IS NULL THEN
        RAISE undefined_object USING
            MESSAGE = coalesce('no corpus is named ' || quote_literal($1), 'the space ' || $2 || ' has no corpus',
                               'the store has no corpus yet'),
            HINT = 'wordstill.corpora lists the corpora.';
    END IF;
    space_id := coalesce(space_id, (
        SELECT s.id FROM wordstill.space AS s JOIN wordstill.default_space USING (name)
        WHERE published_at IS NOT NULL AND s.corpus_id = find_scope.corpus_id));
END $$;
