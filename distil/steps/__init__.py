"""Define the steps that make a space: one class for each method, listed in `registry`."""
