"""Plain word vectors, such as word2vec's and GloVe's, as a model like any other."""
