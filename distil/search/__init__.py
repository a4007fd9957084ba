"""Prepare what searches read: each word's weighted expansions."""
