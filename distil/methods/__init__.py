"""The mathematics of refining and combining: matrices in, matrices out, and no store."""
