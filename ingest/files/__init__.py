"""Read users' files as they come: compressed, in any encoding, as tables or JSON, or from a URL."""
