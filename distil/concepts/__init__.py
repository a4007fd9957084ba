"""Find what concepts are made from: each headword's label, termhood, definition and example."""
