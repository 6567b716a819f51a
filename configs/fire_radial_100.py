"""The default recipe with 100 parameters a word: 16 bumps and 12 locations.

firejax train --corpus=corpus.txt --workdir=runs/fire --config=configs/fire_radial_100.py
"""

from ml_collections import ConfigDict

import firejax


def get_config() -> ConfigDict:
    return firejax.FireSettings(layers=16, locations=12).to_config()
