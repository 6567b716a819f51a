"""The figures of the Tsetlin Machine paper (Bhattarai et al., 2023), by this project's names."""

# Table 1, on One Billion Word: the six sets in their usual order, and then the mean.
SIMILARITY = {
    "spearman": {
        "tm-paper": (0.45, 0.14, 0.64, 0.63, 0.48, 0.75, 0.52),
        "word2vec": (0.53, 0.26, 0.71, 0.66, 0.57, 0.72, 0.58),
        "fasttext": (0.46, 0.23, 0.71, 0.63, 0.52, 0.67, 0.54),
        "glove": (0.41, 0.25, 0.73, 0.66, 0.58, 0.78, 0.57),
    },
    "kendall": {
        "tm-paper": (0.31, 0.10, 0.45, 0.44, 0.32, 0.63, 0.38),
        "word2vec": (0.37, 0.18, 0.50, 0.47, 0.39, 0.58, 0.42),
        "fasttext": (0.32, 0.16, 0.51, 0.44, 0.36, 0.49, 0.38),
        "glove": (0.28, 0.17, 0.53, 0.47, 0.40, 0.62, 0.42),
    },
    "cosine": {
        "tm-paper": (0.90, 0.76, 0.94, 0.92, 0.91, 0.92, 0.89),
        "word2vec": (0.87, 0.79, 0.91, 0.77, 0.86, 0.89, 0.85),
        "fasttext": (0.79, 0.79, 0.94, 0.93, 0.93, 0.88, 0.88),
        "glove": (0.90, 0.80, 0.95, 0.86, 0.94, 0.93, 0.90),
    },
}

# Table 2: AP, BLESS, ESSLLI and the mean.
PURITY = {
    "tm-paper": (0.41, 0.62, 0.57, 0.53),
    "word2vec": (0.50, 0.64, 0.63, 0.59),
    "fasttext": (0.35, 0.66, 0.60, 0.54),
    "glove": (0.41, 0.66, 0.56, 0.54),
}

# Table 3: R8, R52, TREC, SUBJ, SST-2 and SST-5. It has no mean.
CLASSIFICATION = {
    "accuracy": {
        "pretrained": (0.9631, 0.9034, 0.9520, 0.8620, 0.7638, 0.4747),
        "tm-paper/B": (0.9610, 0.9123, 0.9640, 0.8580, 0.7561, 0.4780),
        "tm-paper/B+pretrained": (0.9780, 0.9423, 0.9680, 0.8670, 0.7930, 0.4975),
    },
    "macro_f1": {
        "pretrained": (0.88, 0.58, 0.95, 0.86, 0.75, 0.46),
        "tm-paper/B": (0.88, 0.62, 0.96, 0.85, 0.74, 0.43),
        "tm-paper/B+pretrained": (0.94, 0.68, 0.96, 0.87, 0.78, 0.44),
    },
}
