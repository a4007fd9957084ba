"""Hold the long or shared mathematics of steps. It works on matrices, and never touches the store."""
