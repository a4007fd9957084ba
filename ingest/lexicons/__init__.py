"""The formats of dictionaries."""
