-- Each word's counterparts in an aligned space, best first. Accepted ones lead, and rejected ones are left out.
CREATE OR REPLACE VIEW wordstill.counterparts AS
SELECT space, other, word,
       row_number() OVER (PARTITION BY space, other, word ORDER BY bool_or(is_accepted) DESC, min(place), neighbour)::integer AS rank,
       neighbour, max(score) AS score, max(confidence) AS confidence, bool_or(is_accepted) AS is_accepted
FROM (
    SELECT space, other, word, neighbour COLLATE "C", score, confidence, place, false AS is_accepted, false AS is_rejected
    FROM wordstill.counterpart,
         unnest(neighbours, scores, confidences) WITH ORDINALITY AS listed (neighbour, score, confidence, place)
    UNION ALL
    SELECT space, other, word, neighbour, NULL, 1, NULL, is_accepted, NOT is_accepted FROM wordstill.counterpart_verdict
) AS pair
GROUP BY space, other, word, neighbour HAVING NOT bool_or(is_rejected);
