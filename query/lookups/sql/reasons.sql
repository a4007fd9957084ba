-- Return the evidence for each judged neighbour of :word, and after it each neighbour on which a verdict holds.
SELECT neighbour, coalesce(reason, 'vectors') AS reason, (SELECT text FROM wordstill.sentence WHERE id = sentence_id) AS reason_sentence
FROM wordstill.judged_entry, unnest(neighbours, reasons, sentence_ids) AS judged (neighbour, reason, sentence_id)
WHERE space_id = :space AND word = :word
UNION ALL
SELECT neighbour, 'verdict', NULL
FROM wordstill.verdicts_on(:name, :word, NULL),
     LATERAL (SELECT array_agg(:word::text) AS words, array_agg(neighbour) AS others FROM (
         SELECT neighbour_headword FROM unnest(verdicts) WHERE neighbour_headword <> ''
         UNION SELECT neighbour FROM wordstill.thesaurus WHERE space = :name AND word = :word) AS either (neighbour)) AS named,
     wordstill.apply_verdicts(words, others, NULL, verdicts)
WHERE is_accepted IS NOT NULL
