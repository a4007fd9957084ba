"""Extract sentences from plain text, Markdown and HTML."""
