"""Change a published space: update it, add words to it, or remove it."""
