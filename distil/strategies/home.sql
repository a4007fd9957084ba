-- home: the first mentions in the article about the word (Wang 2023, section 4.3).
--
-- Its title is the word in any case, or else the target of such a redirect. Of several, the longest.
SELECT term_id, sentence_id, sentence_id AS priority
FROM wordstill.terms,
LATERAL (
    SELECT first_sentence_id, sentences
    FROM (SELECT term, 0 UNION ALL
          SELECT wordstill.fold(replace(target, '_', ' '), language, rules), 1
          FROM wordstill.redirects JOIN wordstill.corpora USING (corpus)
          WHERE corpus = :corpus AND folded_title = term) AS name (title, detour)
    JOIN wordstill.documents ON corpus = :corpus AND folded_title = name.title
    ORDER BY detour, sentences DESC, document_id
    LIMIT 1
) AS article,
LATERAL (
    SELECT sentence_id FROM wordstill.sentences
    WHERE sentence_id BETWEEN first_sentence_id AND first_sentence_id + article.sentences - 1
      AND words BETWEEN :min_words AND :max_words AND wordstill.holds(tokens, forms)
    ORDER BY kind <> 'sentence', sentence_id
    LIMIT 2 * :n::integer
) AS mention
WHERE term_id = ANY (:terms)
