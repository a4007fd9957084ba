-- Mark the private functions as Wordstill's own, so that an upgrade drops any that has no file.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'add_width', 'compute_pmi', 'concatenate', 'count_collocates', 'expansions_of', 'find_judged_space',
        'find_lines', 'find_patterns', 'find_scope', 'find_space', 'find_terms', 'find_word', 'match_pattern',
        'posted', 'sample_forms', 'search', 'split_spelling', 'split_text', 'stemmer', 'word_by_stem'
    ] LOOP
        EXECUTE format('COMMENT ON ROUTINE wordstill.%I IS %L', name, 'Wordstill''s definition 0');
    END LOOP;
END $$;
