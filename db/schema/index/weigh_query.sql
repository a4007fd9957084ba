-- Returns the weights of a search's stems, and of its pairs of adjacent stems, by their dimension in a document's
-- `weights`. `words` is how many of the search's words each stands for, and a plain stem is hardly in doubt. No reading
-- of a word counts as rarer than its likeliest. A stop word counts only if there is nothing else,
-- or as the letter of a code, as in A4 and vitamin A. The parts of a code count most when they are together.
CREATE OR REPLACE FUNCTION wordstill.weigh_query(index wordstill.search_index, text text, is_open boolean)
RETURNS TABLE (id integer, weight float8, words float8, is_pair boolean, is_plain boolean)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    WITH part AS MATERIALIZED (
        SELECT place, stem_id, stem, is_stop_word, share, least(idf, first_value(idf) OVER likeliest) AS idf,
               place * 100 + step AS position, stem_ids[step + 1] AS next_id,
               CASE WHEN step < cardinality(stem_ids) THEN place * 100 + step ELSE (place + 1) * 100 END + 1 AS next_position
        FROM wordstill.read_query(index, $2, $3), unnest(stem_ids) WITH ORDINALITY AS listed (stem_id, step),
             LATERAL (SELECT *, wordstill.idf(documents, index.documents) FROM wordstill.indexed_stem
                      WHERE id = stem_id LIMIT 1) AS own
        WINDOW likeliest AS (PARTITION BY place ORDER BY is_stop_word, share DESC, idf DESC)
    ), counted AS MATERIALIZED (
        SELECT * FROM part
        WHERE NOT is_stop_word
           OR length(stem) = 1 AND place IN (SELECT place + unnest('{-1, 1}'::integer[]) FROM part WHERE stem ~ '^[0-9]')
           OR length(stem) = 1 AND place > 1 AND place = (SELECT max(place) FROM part) AND $2 ~ '\s.\s*$'
           OR (SELECT count(DISTINCT place) FROM part WHERE is_stop_word)
              = cardinality(wordstill.split_words($2)) / 2
    ), feature (id, weight, words, is_pair, is_plain) AS (
        SELECT stem_id, share * idf, 1.0 / count(*) OVER (PARTITION BY place), false, share > 0.9 FROM counted
        UNION ALL
        SELECT wordstill.pair_id(one.stem_id, other.stem_id),
               CASE WHEN one.stem || ' ' || other.stem ~ '^[a-z]{1,4} [0-9]| [a-z]$' THEN 0.7 ELSE 0.15 END
                    * least(one.share, other.share)
                    * least(one.idf + other.idf, wordstill.idf(1, index.documents)), 0, true, false
        FROM counted AS one JOIN counted AS other
          ON other.position = one.next_position AND other.stem_id = coalesce(one.next_id, other.stem_id)
    )
    SELECT id, sum(weight), sum(words), bool_and(is_pair), bool_or(is_plain) FROM feature GROUP BY id
$$;
