"""Choose words and their mentions, encode the mentions, and pool them into word vectors."""
