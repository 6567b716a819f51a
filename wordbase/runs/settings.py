"""Settings as checked dataclasses, and their editable form, an ml_collections config."""

import dataclasses
import numbers
import os
import re
import typing
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from ml_collections import config_dict

from wordbase.errors import InputError, suggest
from wordbase.text import files

Words = tuple[str, ...]

INT32_MAX = 2**31 - 1
_ACCEPTED: dict[Any, tuple[type, str]] = {
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a number"),
    bool: (bool, "True or False"),
    str: (str, "a string"),
}


def within(low: float, high: float = INT32_MAX, *, default: Any) -> Any:
    """A numeric field with inclusive bounds."""
    return dataclasses.field(default=default, metadata={"range": (low, high)})


def one_of(default: str | None, *others: str) -> Any:
    """A field that holds one of a few names."""
    choices = others if default is None else (default, *others)
    return dataclasses.field(default=default, metadata={"choices": choices})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """Checks the type and range of each field. A `Words` field also takes a file of words."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _checked(field, getattr(self, field.name)))

    @classmethod
    def resolve(cls, config: Self | Mapping[str, Any] | None = None, **overrides: Any) -> Self:
        """Returns the defaults, overridden by `config` and then by the keywords."""
        if isinstance(config, Settings):
            config = dataclasses.asdict(config)
        if config is not None and not hasattr(config, "items"):
            raise InputError(f"config={config!r:.60} must be settings, a dict or a ConfigDict.")
        values = {**dict(config.items() if config else ()), **overrides}
        cls.check_names(values)
        return cls(**values)

    @classmethod
    def check_names(cls, names: Iterable[str]) -> None:
        known = [field.name for field in dataclasses.fields(cls)]
        for name in names:
            if name not in known:
                advice = suggest(name, known) or f" The settings are {', '.join(known)}."
                raise InputError(f"There is no setting {name!r}.{advice}")

    def to_config(self) -> config_dict.ConfigDict:
        config = config_dict.ConfigDict()
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            # Untyped, so that a file name can replace a list of words.
            kind = object if field.type == Words else _kind(field)
            config[field.name] = config_dict.FieldReference(value, kind)
        return config.lock()


def _checked(field: dataclasses.Field[Any], value: Any) -> Any:
    if field.type == Words:
        return _words(field.name, value)
    if value is None and field.default is None:
        return None
    accepted, description = _ACCEPTED[_kind(field)]
    if not isinstance(value, accepted) or isinstance(value, bool) != (accepted is bool):
        raise InputError(f"{field.name}={value!r:.60} must be {description}.")
    if "range" in field.metadata:
        low, high = field.metadata["range"]
        if not low <= value <= high:
            raise InputError(f"{field.name}={value!r} must be between {low:,} and {high:,}.")
    if value not in (choices := field.metadata.get("choices", [value])):
        raise InputError(f"{field.name}={value!r} must be {' or '.join(map(repr, choices))}.")
    return _kind(field)(value)


def _kind(field: dataclasses.Field[Any]) -> Any:
    """A field's type, less the None that stands for "suit it to the corpus"."""
    return (typing.get_args(field.type) or [field.type])[0]


def _words(name: str, value: object) -> Words:
    if isinstance(value, str | os.PathLike):
        if not Path(value).exists():
            raise InputError(f"{name} must be a list of words or a file of them: no file {value}.")
        with files.open_file(Path(value)) as file:
            lines = [line for line in file.lines("utf-8") if not line.startswith("# ")]
        value = re.findall(r'[^\s,;"]+', "".join(lines))
    words = list(value) if isinstance(value, Iterable) else [value]
    if not all(isinstance(word, str) for word in words):
        raise InputError(f"{name} must be a list of words or a file of them, not {value!r:.60}.")
    return tuple(sorted(set(map(str, words))))
