"""Run work in threads, in processes or on a Ray cluster."""
