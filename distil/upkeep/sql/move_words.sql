-- Move the words of :draft, with their mentions and other spellings, to :space, which lacks them.
WITH vectors AS (
    INSERT INTO :to (space, word, embedding) SELECT :name, word, embedding FROM :from
), lowered AS (
    UPDATE wordstill.space SET precision_bits = draft.precision_bits FROM wordstill.space AS draft
    WHERE space.id = :space AND draft.id = :draft AND draft.precision_bits < space.precision_bits
), mentions AS (
    -- The space may have mentions of a word that got no vector when it was built.
    UPDATE wordstill.selection AS moved SET space_id = :space
    WHERE space_id = :draft AND word IN (SELECT word FROM :from)
      AND (SELECT true FROM wordstill.selection WHERE space_id = :space AND word = moved.word LIMIT 1) IS NULL
), aliases AS (
    INSERT INTO wordstill.space_alias (space_id, alias, word, is_listed)
    SELECT :space, alias, word, is_listed FROM wordstill.space_alias WHERE space_id = :draft ON CONFLICT DO NOTHING
)
UPDATE wordstill.space_word SET space_id = :space WHERE space_id = :draft
