"""ml_collections' flag for a config file, which its release 1.1 cannot load under Python 3.15."""

import runpy
from types import SimpleNamespace
from typing import Any

from ml_collections.config_flags import config_flags


def define(*arguments: Any, **options: Any) -> Any:
    """Like `config_flags.DEFINE_config_file`."""
    config_flags._load_source = lambda name, path: SimpleNamespace(**runpy.run_path(path))
    return config_flags.DEFINE_config_file(*arguments, **options)
