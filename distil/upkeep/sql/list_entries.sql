-- List the words of :space, most frequent first, each with its first :depth neighbours in the thesaurus :build.
SELECT word, coalesce((
    SELECT neighbours[ 1 : :depth::integer ] FROM wordstill.thesaurus_entry AS entry
    WHERE entry.word = space_word.word AND build_id = :build
), '{}') AS neighbours
FROM wordstill.space_word WHERE space_id = :space ORDER BY frequency DESC NULLS LAST, word
