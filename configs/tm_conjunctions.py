"""The paper's rule, with settings under which it learns distinct conjunctions of content words.

    tmjax train --corpus=corpus.txt --workdir=runs/and --config=configs/tm_conjunctions.py

A clause grows until it is true of about 1/(s+1) of the examples. At the paper's s = 5 one frequent
word is enough for that. docs/paper.md says what each of these changes buys.
"""

from ml_collections import ConfigDict

import tmjax


def get_config() -> ConfigDict:
    config = tmjax.PAPER.to_config()
    # Examples of many sentences, in which even a content word alone is too common for a clause.
    config.specificity = 150.0
    config.accumulation = 45
    # Words such as "include" and "important" are no literals.
    config.common_words = 800
    config.literals = 2048
    config.clauses = 2048
    # Few clauses are true of an example, so votes are small, and a margin of 1,200 would not act.
    config.margin = 100
    config.links = 0.15
    config.rounds = 500
    return config
