"""Judge the pairs of a thesaurus: reorder each entry, and say how each neighbour is related."""
