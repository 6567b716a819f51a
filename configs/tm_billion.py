"""The Tsetlin Machine paper's own set-up, for One Billion Word.

    python -m experiments.quality.tables --workdir=runs/1b --config=configs/tm_billion.py \\
        --epochs=10 1-billion-word-*-r13output/training-monolingual.tokenized.shuffled

That trains the paper's baselines too. `tmjax train` takes the same --config for the machine alone.

A line is a document, and every word is a literal. The paper does not give its vocabulary, so this
follows its authors' later code: 40,000 words in lower case, without punctuation or digits. They
also drop stop words; here the 100 most frequent words are no literals.

The first two departures in tm_paper.py remain.
"""

from ml_collections import ConfigDict

import tmjax


def get_config() -> ConfigDict:
    return tmjax.PaperSettings(
        context="document", vocab_size=40_000, literals=40_000, max_context=100_000
    ).to_config()
