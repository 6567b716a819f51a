"""A prepared folder: text that was tokenised once, for any model and any vocabulary."""

import os
from pathlib import Path
from typing import Any

from wordbase.files import atomic, storage
from wordbase.text.corpus import Source
from wordbase.text.settings import ReadingSettings, TextSettings
lazy from wordbase.text import scanning


def write(
    corpus: Source,
    folder: str | os.PathLike[str],
    *,
    pretokenized: bool = False,
    progress: bool = True,
    **reading: Any,
) -> Path:
    """Tokenises `corpus` into a new `folder`, which `train` then takes in its place.

    Training on the folder gives the same model as training on the text, whatever the settings.

    Args:
      corpus: anything that `train` reads.
      folder: a new or empty folder. The text can be read back from it.
      pretokenized: as in `train`, which must then be given the same.
      progress: whether to show progress on standard error.
      **reading: `encoding`, `text_column`, `format` and `document`, as in `train`.

    Returns:
      The folder.
    """
    settings = TextSettings(**vars(ReadingSettings.resolve(reading)), pretokenized=pretokenized)
    with atomic.writing(folder, overwrite=False, is_folder=True) as partial:
        scanned = scanning.scan(corpus, settings, skip=None, progress=progress)
        storage.write(partial, scanning.KIND, scanned.to_bundle())
    return Path(folder).expanduser()
