"""Choose the words of a space."""
