"""Users' files as they come: compressed, in any encoding, as tables or as JSON, or behind a URL."""
