"""Mentions to token vectors, with a Hugging Face model. Only `files` and `encodings` are free of torch."""
