"""Find a corpus's terms: their mentions, lemmas, phrases, abbreviations and parts of speech."""
