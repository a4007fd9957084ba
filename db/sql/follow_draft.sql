-- Give :space the inputs, arrays and facts of :draft. To the spaces that were made from it, it counts as replaced.
WITH own_inputs AS (
    UPDATE wordstill.space_parent AS own SET parent_id = new.parent_id FROM wordstill.space_parent AS new
    WHERE (own.space_id, new.space_id, own.position) = (:space, :draft, new.position)
), outdated AS (
    UPDATE wordstill.space_parent SET parent_id = NULL WHERE parent_id = :space
), arrays AS (
    INSERT INTO wordstill.transform SELECT :space, name, content FROM wordstill.transform WHERE space_id = :draft
    ON CONFLICT (space_id, name) DO UPDATE SET content = excluded.content
)
UPDATE wordstill.space SET (published_at, corpus_words, encoder_id, language, rules) = (
    SELECT clock_timestamp(), corpus_words, encoder_id, language, rules FROM wordstill.space WHERE id = :draft)
WHERE id = :space
