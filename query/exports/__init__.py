"""Export a space in formats that other programs read."""
