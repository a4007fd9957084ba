"""Split text into sentences and tokens, fold them, and tell their language."""
