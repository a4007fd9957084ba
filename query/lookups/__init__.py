"""Answer questions about words, in a space or in a corpus."""
