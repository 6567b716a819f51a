"""Settings as checked dataclasses, and their editable form, an ml_collections config."""

import dataclasses
import inspect
import numbers
import os
import re
import textwrap
import typing
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from ml_collections import config_dict

from wordbase.errors import InputError, suggest
from wordbase.files import streams

Words = tuple[str, ...]
Phrases = bool | Words | None
Function = Callable[..., Any] | str | None  # A saved run has only its name.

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

    def __init_subclass__(cls) -> None:
        # So that `help` explains the inherited fields too.
        own = _attributes(cls)
        inherited = {name: text for name, text in cls.descriptions().items() if name not in own}
        if own and inherited:
            entries = (
                textwrap.fill(f"{name}: {text}", 96, initial_indent="  ", subsequent_indent="    ")
                for name, text in inherited.items()
            )
            cls.__doc__ = "\n".join([inspect.cleandoc(cls.__doc__ or ""), *entries])

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _checked(field, getattr(self, field.name)))

    @classmethod
    def resolve(
        cls, config: "Settings | Mapping[str, Any] | None" = None, **overrides: Any
    ) -> Self:
        """Makes settings of the defaults, then `config`, and then the keywords.

        Args:
          config: the settings to start from: an instance, a `ConfigDict`, or a model's `settings`.
          **overrides: fields that replace those of `config`.

        Returns:
          The checked settings.

        Raises:
          InputError: if a field is unknown, or its value is of the wrong type or out of range.
        """
        values = fields_of(config) | overrides
        cls.check_names(values)
        return cls(**values)

    @classmethod
    def names(cls) -> list[str]:
        """The fields that `resolve` knows."""
        return [field.name for field in dataclasses.fields(cls)]

    @classmethod
    def descriptions(cls) -> dict[str, str]:
        """What the docstrings of this class and of its bases say of each field."""
        return {
            name: text for each in cls.__mro__[::-1] for name, text in _attributes(each).items()
        }

    @classmethod
    def check_names(cls, names: Iterable[str]) -> None:
        """Refuses a name that is no field, and suggests one that is."""
        known = cls.names()
        for name in names:
            if name not in known:
                advice = suggest(name, known) or f" The settings are {', '.join(known)}."
                raise InputError(f"There is no setting {name!r}.{advice}")

    def to_config(self) -> config_dict.ConfigDict:
        """Converts the settings for a config file's `get_config`.

        Returns:
          A `ConfigDict` with every field, which `--config.NAME=VALUE` can override.
        """
        config = config_dict.ConfigDict()
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            # Untyped, so that a file name can replace a list of words.
            kind = object if field.type in (Words, Phrases, Function) else _kind(field)
            config[field.name] = config_dict.FieldReference(value, kind)
        return config


def fields_of(config: Settings | Mapping[str, Any] | None) -> dict[str, Any]:
    """Returns the values in any form of settings, by name."""
    if isinstance(config, Settings):
        return dict(vars(config))
    if config is not None and not hasattr(config, "items"):
        raise InputError(f"config={config!r:.60} must be settings, a dict or a ConfigDict.")
    return dict(config.items() if config else ())


def _attributes(cls: type) -> dict[str, str]:
    """The entries of the `Attributes` section that ends a class's docstring."""
    section = inspect.cleandoc(cls.__doc__ or "").partition("\nAttributes:")[2]
    entries = re.findall(r"\n  (\w+): (.*(?:\n    .*)*)", section)
    return {name: " ".join(text.split()) for name, text in entries}


def _checked(field: dataclasses.Field[Any], value: Any) -> Any:
    if field.type == Words:
        return _words(field.name, value)
    if field.type == Function:
        if not (value is None or callable(value) or isinstance(value, str)):
            raise InputError(f"{field.name}={value!r:.60} must be a function.")
        return value
    if field.type == Phrases:
        return _phrases(field.name, value)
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


def _phrases(name: str, value: object) -> Phrases:
    if isinstance(value, str):  # A flag's value is a string if Python would not take it.
        value = {"true": True, "false": False}.get(value, value)
    if value is None or isinstance(value, bool):
        return value or None
    entries = (" ".join(each.split()) for each in _words(name, value, r'[^\n\t,;"]+'))
    return tuple(sorted(set(filter(None, entries)))) or None


def _words(name: str, value: object, entry: str = r'[^\s,;"]+') -> Words:
    """A list, or what matches `entry` in a file."""
    if isinstance(value, str | os.PathLike):
        if not Path(value).exists():
            raise InputError(f"{name} must be a list of words or a file of them: no file {value}.")
        with streams.open_file(Path(value)) as file:
            lines = [line for line in file.lines("utf-8") if not line.startswith("# ")]
        value = re.findall(entry, "".join(lines))
    words = list(value) if isinstance(value, Iterable) else [value]
    if not all(isinstance(word, str) for word in words):
        raise InputError(f"{name} must be a list of words or a file of them, not {value!r:.60}.")
    return tuple(sorted(set(map(str, words))))
