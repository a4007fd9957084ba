-- pmi: one random sentence for each of the word's strongest partners by PMI (Wang 2023, section 4.3).
-- prepare: pmi
--
-- Partners take turns, best first, so that none gets a sentence that a better one has taken. A heading or
-- the like does not count towards :n.
WITH RECURSIVE turn AS (
    SELECT term_id, 0 AS rank, NULL::bigint AS sentence_id, '{}'::bigint[] AS taken
    FROM unnest(:terms) AS term_id
    UNION ALL
    SELECT turn.term_id, partner.rank, chosen.sentence_id, array_remove(taken || chosen.hash, NULL)
    FROM turn
    CROSS JOIN LATERAL (
        SELECT term, rank, sentence_ids FROM wordstill.pmi
        WHERE pmi.term_id = turn.term_id AND pmi.rank = turn.rank + 1
          AND floor = :pmi_floor AND cap = :pmi_cap AND depth = :pmi_depth
        LIMIT 1
    ) AS partner
    LEFT JOIN LATERAL (
        SELECT sentence_id, CASE kind WHEN 'sentence' THEN hash END AS hash FROM wordstill.sentences
        WHERE sentence_id = ANY (partner.sentence_ids)
          AND hash <> ALL (taken) AND words BETWEEN :min_words AND :max_words
        ORDER BY kind <> 'sentence', wordstill.shuffle(hash, partner.term, :seed)
        LIMIT 1
    ) AS chosen ON true
    WHERE cardinality(taken) < :n
)
SELECT term_id, sentence_id, rank AS priority FROM turn WHERE sentence_id IS NOT NULL
