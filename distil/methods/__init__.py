"""Refine and combine word vectors. These methods work on matrices, and never touch the store."""
