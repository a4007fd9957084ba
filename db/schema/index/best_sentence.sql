-- Returns the sentence of a document with the greatest weight of a search's stems, and the offsets of its words that
-- have them. Of equals, it takes one in the best `passage`. A title serves only if no other sentence has a match.
-- `words` are the document's own spellings of the stems that it has anywhere.
CREATE OR REPLACE FUNCTION wordstill.best_sentence(
    space_id integer, document wordstill.document, passage int4range, stem_ids integer[], weights float8[])
RETURNS TABLE (snippet text, matches integer[], words text[]) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT text,
           ARRAY(SELECT ARRAY[start, start + length(pieces[2 * step])]
                 FROM (SELECT step, length(array_to_string(pieces[:2 * step - 1], '')) AS start
                       FROM (SELECT generate_series(1, cardinality(pieces) / 2) AS step) AS steps
                       WHERE stems[starts[number] + step - 1] = ANY (stem_ids)) AS matched),
           ARRAY(SELECT (SELECT spelling COLLATE "default" FROM wordstill.indexed_word WHERE id = words[place])
                 FROM (SELECT array_position(stems, unnest(stem_ids)) AS place) AS used WHERE place IS NOT NULL)
    -- Joined to nothing, a long array is decompressed once, and not for each word.
    FROM (SELECT stems || '{}'::integer[] AS stems, starts || '{}'::integer[] AS starts, words,
                 CASE WHEN document.sentences = 1 THEN 1 ELSE (
              SELECT number
              FROM (SELECT number, sum(weight::numeric) AS weight  -- Floats would break ties by the order of the sum.
                    FROM (SELECT DISTINCT stem_id, weight, width_bucket(unnest(array_positions(stems, stem_id)), starts)
                          FROM unnest($4, $5) AS asked (stem_id, weight)
                          UNION ALL
                          SELECT 0, 0, generate_series(coalesce(lower(passage), 1), least(lower(passage) + 1, document.sentences))
                    ) AS used (stem_id, weight, number)
                    GROUP BY number ORDER BY weight DESC, number <@ passage DESC, number LIMIT 3) AS offered
              ORDER BY weight > 0 DESC,
                       (SELECT text = document.title FROM wordstill.sentence WHERE id = document.first_sentence_id + number - 1),
                       weight DESC, number <@ passage DESC, number LIMIT 1) END AS number
          FROM wordstill.indexed_document WHERE space_id = $1 AND document_id = document.id LIMIT 1) AS chosen,
         LATERAL (SELECT text, wordstill.split_words(text) AS pieces FROM wordstill.sentence
                  WHERE id = document.first_sentence_id + number - 1 LIMIT 1) AS own
$$;
