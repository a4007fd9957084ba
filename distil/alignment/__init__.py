"""Align spaces: a space with the one that it replaces, or with one of another corpus or language."""
