-- For each expansion of :text, return up to :n lines that have it but not its term, as the text search configuration
-- for :language sees them. Those come first that the whole of :text finds, once it is expanded. They are looked for among
-- the lines that also have the rarest other term.
WITH search AS MATERIALIZED (
    SELECT config, wordstill.expand(:text, config, :name) AS query
    FROM coalesce(replace(wordstill.stemmer(:language)::text, '_stem', ''), 'simple') AS named, CAST(named AS regconfig) AS config
), listed AS (
    SELECT * FROM wordstill.expansions(:text, :name) WITH ORDINALITY AS listed (term, expansion, weight, relation, place)
)
SELECT term, expansion, shown.*
FROM search CROSS JOIN (SELECT * FROM listed WHERE expansion <> term OFFSET 0) AS added LEFT JOIN LATERAL (
    SELECT word FROM wordstill.space_word
    WHERE space_id = :space AND word = ANY (ARRAY(SELECT DISTINCT term FROM listed))
      AND NOT string_to_array(word, ' ') && string_to_array(term, ' ')
    ORDER BY frequency, word LIMIT 1
) AS rarest (other) ON true,
LATERAL (
    SELECT sentence, length(before) AS start, length(before || keyword) AS "end", source, sentence_id, lexemes @@ query AS matches_all
    FROM (
        SELECT DISTINCT ON (before || keyword || after) line.*
        FROM (SELECT other COLLATE "default" WHERE other IS NOT NULL UNION ALL SELECT NULL) AS filters (containing),
             wordstill.concordance(expansion, :sample, containing => containing, sample => :sample, space => :name) AS line
        ORDER BY before || keyword || after, sentence_id, length(before)
    ) AS line, concat(before, keyword, after) AS sentence, to_tsvector(config, sentence) AS lexemes
    WHERE NOT lexemes @@ plainto_tsquery(config, term)
    ORDER BY matches_all DESC, length(sentence) NOT BETWEEN 40 AND 240, line, sentence_id LIMIT :n
) AS shown
ORDER BY place, matches_all DESC
