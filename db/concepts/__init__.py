"""Assemble the concepts of a space from its words, entries, verdicts and imported thesaurus."""
