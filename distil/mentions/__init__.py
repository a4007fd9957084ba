"""Select mentions, encode them, and pool them into word vectors."""
