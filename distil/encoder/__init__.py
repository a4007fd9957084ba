"""Mentions to token vectors, with a Hugging Face model. Importing `setup` does not import torch."""
