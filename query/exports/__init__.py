"""Write a space for other programs."""
