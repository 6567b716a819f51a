"""The default recipe with 23 parameters a word: 2 bumps and 5 locations.

firejax train --corpus=corpus.txt --workdir=runs/fire --config=configs/fire_radial_23.py
"""

from ml_collections import ConfigDict

import firejax


def get_config() -> ConfigDict:
    return firejax.FireSettings(layers=2, locations=5).to_config()
