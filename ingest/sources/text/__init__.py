"""Running text, Markdown and HTML to sentences."""
