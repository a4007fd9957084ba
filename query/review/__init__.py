"""Propose pairs of synonyms for review, and keep the users' verdicts on them."""
