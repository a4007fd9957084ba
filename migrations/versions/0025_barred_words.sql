-- One scan of this tells which of an entry's neighbours are rejected everywhere.
CREATE INDEX verdict_everywhere ON wordstill.verdict (space, headword) WHERE neighbour_headword = '';
