"""Turn a recipe, however it was given, into the list of spaces to build."""
