"""The slides' planar field with 100 parameters a word: (D, L, K) = (2, 8, 20).

firejax train --corpus=corpus.txt --workdir=runs/fire --config=configs/fire_100.py
"""

from ml_collections import ConfigDict

import firejax


def get_config() -> ConfigDict:
    return firejax.FireSettings(field="planar", dim=2, layers=8, locations=20).to_config()
