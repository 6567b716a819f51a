"""The Tsetlin Machine paper's n = 600, T = 1200, s = 5, u = 25 and 2,000 rounds.

    tmjax train --corpus=corpus.txt --workdir=runs/paper --config=configs/tm_paper.py

Departures from the paper, each with the setting that undoes it:

- A batch's feedback is counted against frozen clauses and committed once. Forgetting is then
  noise with the binomial's mean and variance, and a clause admits only its leading new literal
  in each batch (--config.step=exact).
- Each clause starts as one frequent word, not empty (--config.seeded=False).
- The literals are the 4,096 words after the 100 most frequent, not the whole vocabulary
  (--config.literals=20000 --config.common_words=0).
- A sentence of more than 64 words is cut into several contexts (--config.max_context=100000).
"""

from ml_collections import ConfigDict

import tmjax


def get_config() -> ConfigDict:
    return tmjax.PAPER.to_config()
