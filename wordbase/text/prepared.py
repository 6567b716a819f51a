"""A prepared folder: text that was tokenised once, for any model and any vocabulary."""

import os
from pathlib import Path

from wordbase.runs import storage
from wordbase.text import files
from wordbase.text.corpus import Source
from wordbase.text.settings import TextSettings

KIND = "prepared text"


def write(
    corpus: Source,
    folder: str | os.PathLike[str],
    *,
    encoding: str = "utf-8",
    text_column: str = "",
    pretokenized: bool = False,
    progress: bool = True,
) -> Path:
    """Tokenises `corpus` into a new `folder`, which `train` then takes in its place.

    Training on the folder gives the same model as training on the text, whatever the settings.
    """
    from wordbase.text import scanning

    settings = TextSettings(encoding=encoding, text_column=text_column, pretokenized=pretokenized)
    with storage.writing(folder, overwrite=False) as partial:
        scanned = scanning.scan(corpus, settings, skip=None, progress=progress)
        storage.save(partial, KIND, scanned.to_bundle())
    return Path(folder).expanduser()


def is_prepared(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and files.saved_kind(Path(path).expanduser()) == KIND
