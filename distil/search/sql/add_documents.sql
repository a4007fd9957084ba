-- Add :documents to the search index of :space, with their words, stems, BM25 weights and postings.
CREATE TEMP TABLE cut AS
SELECT document.id AS document_id, pieces, sentence.id AS sentence_id,
       (sum(cardinality(pieces) / 2) OVER so_far - cardinality(pieces) / 2 + 1)::integer AS start
FROM wordstill.document
JOIN wordstill.sentence ON sentence.id BETWEEN first_sentence_id AND first_sentence_id + sentences - 1,
     LATERAL (SELECT wordstill.split_words(text) AS pieces OFFSET 0) AS split
WHERE document.id = ANY (:documents::bigint[]) WINDOW so_far AS (PARTITION BY document.id ORDER BY sentence.id);

CREATE TEMP TABLE used AS
SELECT document_id, start + step - 1 AS place, pieces[2 * step] COLLATE "C" AS piece
FROM cut, generate_series(1, cardinality(pieces) / 2) AS step;

CREATE TEMP TABLE spelt AS
SELECT piece, uses, spelling, wordstill.word_key(spelling) COLLATE "C" AS key
FROM (SELECT piece, count(*) AS uses FROM used GROUP BY piece) AS counted,
     LATERAL (SELECT wordstill.fold(piece, :language, :rules) COLLATE "C" AS spelling OFFSET 0) AS folded;
ANALYZE used, spelt;

-- A key takes the stem of its commonest spelling, since stemmers go by accents.
CREATE TEMP TABLE new_word AS
SELECT key, spelling, coalesce(lexemes = '{}', false) AS is_stop_word,
       wordstill.word_key(coalesce(lexemes[1], spelling)) COLLATE "C" AS stem
FROM (SELECT DISTINCT ON (key) key, spelling FROM spelt
      WHERE NOT EXISTS (SELECT FROM wordstill.indexed_word WHERE space_id = :space AND key = spelt.key OFFSET 0)
      ORDER BY key, uses DESC, spelling) AS commonest,
     ts_lexize((SELECT wordstill.stemmer(:language)), spelling) AS lexemes;

INSERT INTO wordstill.indexed_stem (space_id, stem, is_stop_word)
SELECT DISTINCT :space, stem, is_stop_word FROM new_word ORDER BY stem, is_stop_word ON CONFLICT DO NOTHING;

INSERT INTO wordstill.indexed_word (space_id, stem_id, key, spelling, slips)
SELECT :space, (SELECT id FROM wordstill.indexed_stem
                WHERE (space_id, stem, is_stop_word) = (:space, new_word.stem, new_word.is_stop_word)),
       key, spelling, wordstill.slips_of(key)
FROM new_word ORDER BY key;

CREATE TEMP TABLE numbered AS
WITH known AS MATERIALIZED (
    SELECT piece, id, stem_id
    FROM spelt, LATERAL (SELECT * FROM wordstill.indexed_word WHERE space_id = :space AND key = spelt.key LIMIT 1) AS own
)
SELECT document_id, place, id AS word_id, stem_id,
       lead(stem_id) OVER (PARTITION BY document_id ORDER BY place) AS next_id
FROM used JOIN known USING (piece);

-- BM25's weight of each stem and each pair of stems, without their rarity, for k1 = 1 and b = 0.5.
CREATE TEMP TABLE weighed AS
SELECT document_id, id, is_pair, (uses / (uses + 0.5 + 0.5 * length / mean_length))::real AS weight
FROM (SELECT document_id, id, bool_and(is_pair) AS is_pair, count(*)::float8 AS uses,
             sum(count(*) FILTER (WHERE NOT is_pair)) OVER (PARTITION BY document_id)::float8 AS length
      FROM numbered, LATERAL (VALUES (stem_id, false), (wordstill.pair_id(stem_id, next_id), true)) AS feature (id, is_pair)
      WHERE id IS NOT NULL GROUP BY document_id, id) AS counted,
     (SELECT mean_length FROM wordstill.search_index WHERE space_id = :space) AS whole;
ANALYZE numbered (document_id), weighed (document_id, id, is_pair);

INSERT INTO wordstill.indexed_document
SELECT id, :space, user_id, wordstill.as_sparse(features, weights),
       starts, coalesce(stems, '{}'), coalesce(words, '{}')
FROM wordstill.document
LEFT JOIN (SELECT document_id AS id, array_agg(weighed.id ORDER BY is_pair, weight DESC, weighed.id) AS features,
                  array_agg(weight ORDER BY is_pair, weight DESC, weighed.id) AS weights
           FROM weighed GROUP BY document_id) AS sparse USING (id)
LEFT JOIN (SELECT document_id AS id, array_agg(stem_id ORDER BY place) AS stems, array_agg(word_id ORDER BY place) AS words
           FROM numbered GROUP BY document_id) AS running USING (id)
JOIN (SELECT document_id AS id, array_agg(start ORDER BY sentence_id) AS starts
      FROM cut GROUP BY document_id) AS opening USING (id)
ORDER BY id;

-- A stem keeps the postings with the greatest weights, as many as a search can ask for.
UPDATE wordstill.indexed_stem SET (best_documents, best_weights) = (
    SELECT array_agg(document_id), array_agg(weight)
    FROM (SELECT *
          FROM unnest(best_documents || added.documents, best_weights || added.weights) AS posting (document_id, weight)
          ORDER BY weight DESC, document_id LIMIT 1000) AS best)
FROM (SELECT id, array_agg(document_id) AS documents, array_agg(weight) AS weights
      FROM weighed WHERE NOT is_pair GROUP BY id) AS added
WHERE indexed_stem.id = added.id;

DROP TABLE cut, used, spelt, new_word, numbered, weighed
