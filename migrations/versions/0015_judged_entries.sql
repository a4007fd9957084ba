-- The settings by which the space's entries were judged, or null if they were not.
ALTER TABLE wordstill.space ADD judging jsonb;

-- The start of a word's entry, best first. `reasons` name the kind of evidence for each relation, and
-- `sentence_ids` has a sentence that shows it, or 0.
CREATE TABLE wordstill.judged_entry (
    space_id integer NOT NULL REFERENCES wordstill.space ON DELETE CASCADE,
    word text COLLATE "C" NOT NULL,
    neighbours text[] NOT NULL,
    scores real[] NOT NULL,
    relations text[] NOT NULL,
    confidences real[] NOT NULL,
    reasons text[] NOT NULL,
    sentence_ids bigint[] NOT NULL,
    PRIMARY KEY (space_id, word)
);

-- `question` is a hash of the model's revision, the premise and the hypothesis. `sentence_hash` is that of
-- the sentence that those came from, if any. `answer` has the log-probabilities of entailment, neutrality
-- and contradiction.
CREATE TABLE wordstill.entailment (
    question uuid PRIMARY KEY,
    sentence_hash bigint,
    answer real[] NOT NULL
);

-- The judged neighbours come first. The others follow in the order of 0014.
CREATE OR REPLACE VIEW wordstill.thesaurus AS
SELECT space.name AS space, entry.word, rank::integer, neighbour, score, relation, confidence
FROM wordstill.space
JOIN wordstill.thesaurus_build AS build ON build.space_id = space.id AND is_current
JOIN wordstill.thesaurus_entry AS entry ON entry.build_id = build.id
LEFT JOIN wordstill.judged_entry AS judged ON judged.space_id = space.id AND judged.word = entry.word
CROSS JOIN LATERAL (
    SELECT rank, neighbour, score, relation, confidence
    FROM unnest(judged.neighbours, judged.scores, relations, confidences)
         WITH ORDINALITY AS listed (neighbour, score, relation, confidence, rank)
    UNION ALL
    SELECT rank, neighbour, score, NULL, NULL
    FROM unnest(entry.neighbours, entry.scores) WITH ORDINALITY AS listed (neighbour, score, rank)
    WHERE NOT is_reordered AND judged.word IS NULL
    UNION ALL
    SELECT coalesce(cardinality(judged.neighbours), 0) + row_number() OVER (ORDER BY
               CASE WHEN is_reordered THEN
                   score - 0.3 * wordstill.is_built_round(neighbour, entry.word)::integer - 0.04 * ln(greatest(
                       (SELECT least(frequency, 200)::float8 FROM wordstill.space_word
                        WHERE space_id = space.id AND word = entry.word)
                       / (SELECT greatest(frequency, 1) FROM wordstill.space_word
                          WHERE space_id = space.id AND word = neighbour COLLATE "C"),
                       1))
               END DESC,
               place),
           neighbour, score, NULL, NULL
    FROM unnest(entry.neighbours, entry.scores) WITH ORDINALITY AS listed (neighbour, score, place)
    WHERE (is_reordered OR judged.word IS NOT NULL) AND neighbour <> ALL (coalesce(judged.neighbours, '{}'))
) AS ranked
WHERE published_at IS NOT NULL;
