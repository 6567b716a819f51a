"""From files and iterables to a `Corpus` of word ids."""
