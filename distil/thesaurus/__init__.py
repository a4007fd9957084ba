"""Build and extend the stored lists of each word's nearest neighbours."""
