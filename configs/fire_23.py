"""The slides' planar field with 23 parameters a word: (D, L, K) = (2, 4, 1).

firejax train --corpus=corpus.txt --workdir=runs/fire --config=configs/fire_23.py
"""

from ml_collections import ConfigDict

import firejax


def get_config() -> ConfigDict:
    return firejax.FireSettings(field="planar", dim=2, layers=4, locations=1).to_config()
