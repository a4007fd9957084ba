"""Lay words out on a map, and draw pictures of them."""
