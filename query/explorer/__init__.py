"""Serve a web explorer and a JSON API.

The extra `serve` provides FastAPI. `serving` can be imported without it.
"""
