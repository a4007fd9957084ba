"""Evaluate spaces on benchmarks of human judgements."""
