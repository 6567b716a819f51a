"""Names a user's function, so that a run can record which one it was trained with."""

import functools
import inspect
import numbers
import zlib
from collections.abc import Callable
from typing import Any


def name_of(function: Callable[..., Any]) -> str:
    """Its name, with any numbers and strings that it was made with.

    >>> name_of(functools.partial(round, ndigits=2))
    'round(ndigits=2)'
    """
    if isinstance(function, functools.partial):
        return name_of(function.func) + _listed(dict(enumerate(function.args)) | function.keywords)
    function = inspect.unwrap(function)
    if not inspect.isroutine(function):
        return type(function).__name__ + _listed(getattr(function, "__dict__", {}))
    if not inspect.isfunction(function):
        return function.__name__
    name = function.__name__
    if name == "<lambda>":  # All have that name, so their code must tell them apart.
        code = function.__code__
        constants = [each for each in code.co_consts if not inspect.iscode(each)]
        name = f"lambda_{zlib.crc32(repr((code.co_code, code.co_names, constants)).encode()):08x}"
    return name + _listed(dict(inspect.getclosurevars(function).nonlocals))


def _listed(values: dict[Any, Any]) -> str:
    plain = [
        f"{name}={value}"
        for name, value in values.items()
        if isinstance(value, numbers.Number | str)
    ]
    return f"({', '.join(plain)})" * bool(plain)
