-- An entry's neighbours are compressed within its row.
ALTER TABLE wordstill.thesaurus_entry RESET (toast_tuple_target);

-- The entry is in falling order of these, so an update can put a word in its place. NULL in earlier entries.
ALTER TABLE wordstill.judged_entry ADD priorities real[];

-- With these, an ingest can correct the counts without reading the whole corpus. NULL until its next one.
ALTER TABLE wordstill.token_count ADD in_headings integer, ADD named integer;
