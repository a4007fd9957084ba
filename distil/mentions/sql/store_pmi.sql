-- Compute and keep the PMI table of each of :terms that has none with these settings.
WITH new AS (
    INSERT INTO wordstill.pmi_table (term_id, floor, cap, depth)
    SELECT term_id, :pmi_floor, :pmi_cap, :pmi_depth FROM unnest(:terms) AS term_id ORDER BY term_id
    ON CONFLICT DO NOTHING
    RETURNING *
)
INSERT INTO wordstill.pmi_partner (pmi_table_id, rank, pmi, partner, sentence_ids)
SELECT new.id, rank, pmi, partner, sentence_ids
FROM new,
     LATERAL (SELECT * FROM wordstill.term WHERE id = new.term_id LIMIT 1) AS term,
     wordstill.compute_pmi(corpus_id, text, forms, floor, cap, depth)
