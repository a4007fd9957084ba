"""Read files of word vectors that other tools made: word2vec, GloVe and fastText."""
