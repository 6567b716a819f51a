"""The text8 recipe of FIRE's reference implementation: 10,000 AdamW updates at (2, 4, 10).

    firejax train --corpus=text8 --workdir=runs/fire --config=configs/fire_reference.py

Departures from the reference:

- The last model is kept, not the one that scored best on the test sets.
- The vocabulary is the 20,000 most frequent words (--config.vocab_size raises that). Other words
  are dropped, where the reference keeps their places as <unk>.
- A batch is spans of text from random places, not shuffled lines. About half of its observed pairs
  lie further apart than the window and count for nothing.
- A gradient that is not finite stops the run, where the reference sets it to 0.
"""

from ml_collections import ConfigDict

import firejax


def get_config() -> ConfigDict:
    return firejax.REFERENCE.to_config()
