-- Returns the sentence of a document with the greatest weight of a search's stems, and the offsets of its words that
-- have them. Of equals, it takes one in the best `passage`. A title serves only if no other sentence has a match.
-- `words` are the document's own spellings of the stems that it has anywhere.
CREATE OR REPLACE FUNCTION wordstill.best_sentence(
    space_id integer, document wordstill.document, passage int4range, stem_ids integer[], weights float8[])
RETURNS TABLE (snippet text, matches integer[], words text[]) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    WITH used AS MATERIALIZED (
        SELECT stem_id, weight, number, place - starts[number] + 1 AS step, words[place] AS word_id,
               NOT stem_id = ANY (stems[starts[number]:place - 1]) AS is_first
        FROM wordstill.indexed_document, unnest($4, $5) AS asked (stem_id, weight),
             unnest(array_positions(stems, stem_id)) AS place, width_bucket(place, starts) AS number
        WHERE space_id = $1 AND document_id = document.id
    ), offered AS (
        SELECT * FROM (SELECT number, sum(weight) FILTER (WHERE is_first) AS weight, array_agg(step) AS steps
                       FROM used GROUP BY number
                       UNION ALL
                       SELECT generate_series(coalesce(lower(passage), 1), least(lower(passage) + 1, document.sentences)),
                              0, '{}') AS weighed
        ORDER BY weight DESC, number <@ passage DESC, number LIMIT 3
    )
    SELECT text,
           ARRAY(SELECT ARRAY[start, start + length(pieces[2 * step])]
                 FROM unnest(steps) AS step, length(array_to_string(pieces[:2 * step - 1], '')) AS start ORDER BY step),
           ARRAY(SELECT (SELECT spelling COLLATE "default" FROM wordstill.indexed_word WHERE id = min(word_id))
                 FROM used GROUP BY stem_id ORDER BY max(weight) DESC, stem_id)
    FROM (SELECT text, steps
          FROM offered, LATERAL (SELECT text FROM wordstill.sentence
                                 WHERE id = document.first_sentence_id + number - 1 LIMIT 1) AS own
          ORDER BY weight > 0 DESC, text = document.title, weight DESC, number <@ passage DESC, number LIMIT 1) AS chosen,
         wordstill.split_words(text) AS pieces
$$;
