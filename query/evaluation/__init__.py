"""Measure a space against outside judgements."""
