"""Store documents as a corpus, index it, find its topics and erase from it."""
