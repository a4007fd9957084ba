"""Project words into two dimensions, and plot words and evaluation results."""
