-- The next few neighbours, which move up when an update takes others out. None if the entry cannot be mended.
ALTER TABLE wordstill.thesaurus_entry ADD spare_neighbours text[], ADD spare_scores real[];

-- An entry is about as long as the rows that PostgreSQL starts to compress, which is slow and saves little.
ALTER TABLE wordstill.thesaurus_entry SET (toast_tuple_target = 8160);
