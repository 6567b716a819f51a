"""Skip-gram on the text, as the slides have it, from the map start. No label is the teacher's.

firejax train --corpus=corpus.txt --workdir=runs/fire --config=configs/fire_skip_gram.py
"""

from ml_collections import ConfigDict

import firejax


def get_config() -> ConfigDict:
    return firejax.FireSettings(loss="skip_gram").to_config()
