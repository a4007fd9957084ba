-- Those of :words that are neither in a published space nor a token of a live sentence.
SELECT listed FROM unnest(:words::text[]) AS listed
WHERE NOT EXISTS (SELECT FROM wordstill.space WHERE published_at IS NOT NULL AND wordstill.find_word(id, listed) IS NOT NULL)
  AND NOT EXISTS (SELECT FROM wordstill.token JOIN wordstill.token_count AS counted
                  ON counted.corpus_id = token.corpus_id AND token_id = token.id
                  WHERE folded = wordstill.fold(listed) COLLATE "C")
