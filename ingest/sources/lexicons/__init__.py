"""Read dictionaries in each supported format."""
