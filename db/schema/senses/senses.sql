-- The stored senses, commonest first. A share is of the word's sampled sentences, with Wilson's 95% interval.
CREATE OR REPLACE VIEW wordstill.senses AS
SELECT sense.space, sense.word, sense.sense, share::real, greatest(middle - margin, 0)::real AS share_low,
       least(middle + margin, 1)::real AS share_high, mentions, neighbours, collocates, embedding
FROM wordstill.sense
JOIN wordstill.space ON space.name = sense.space AND space.corpus_id = sense.corpus_id AND published_at IS NOT NULL,
LATERAL (SELECT count(*) FILTER (WHERE own.sense = sense.sense) AS mentions, nullif(count(*), 0)::float8 AS n
         FROM wordstill.sense_mentions AS own WHERE own.space = sense.space AND own.word = sense.word) AS counted,
LATERAL (SELECT mentions / n AS share, 1.96 AS z) AS estimate,
LATERAL (SELECT (mentions + z ^ 2 / 2) / (n + z ^ 2) AS middle,
                z * sqrt(mentions * (1 - share) + z ^ 2 / 4) / (n + z ^ 2) AS margin) AS wilson
WHERE mentions > 0;
