"""Say how each neighbour in a thesaurus is related to its headword."""
