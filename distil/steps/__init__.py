"""The steps that make a space from other spaces, or from a corpus with no language model."""
