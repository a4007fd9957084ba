"""Split text into sentences and tokens, and match words and phrases in it."""
