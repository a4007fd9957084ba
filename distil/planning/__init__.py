"""Recipes of several steps: read from TOML, run, and written back."""
