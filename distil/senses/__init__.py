"""Find the senses of a word, by clustering its mentions."""
