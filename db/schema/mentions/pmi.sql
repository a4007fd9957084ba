-- The stored partners of each term, by PMI, with the sentences that they share.
CREATE OR REPLACE VIEW wordstill.pmi AS
SELECT corpus, terms.term_id, term, floor, cap, depth, rank, partner,
       cardinality(sentence_ids) AS shared, pmi, sentence_ids
FROM wordstill.terms
JOIN wordstill.pmi_table ON pmi_table.term_id = terms.term_id
JOIN wordstill.pmi_partner ON pmi_table_id = pmi_table.id;
