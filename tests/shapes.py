"""A type checker for jaxtyping's import hook that checks arrays, and nothing else.

A general checker would refuse the wrong types that the tests pass on purpose, and the NumPy arrays
that JAX functions accept. This one checks the shape and the dtype of every array.
"""

import functools
import importlib.util
import inspect
import types
import typing

import jaxtyping
from jaxtyping import _import_hook

# Python 3.15 changed the arguments of two functions that the hook of jaxtyping 0.3.11 relies on.
_import_hook.cache_from_source = lambda path, _, **options: importlib.util.cache_from_source(
    path, **options
)
_Loader, _to_code = _import_hook._JaxtypingLoader, _import_hook._JaxtypingLoader.source_to_code
_Loader.source_to_code = lambda self, data, path, _: _to_code(self, data, path)


def checked(function):
    signature = inspect.signature(function)
    expected = {name: each.annotation for name, each in signature.parameters.items()}
    expected = {name: hint for name, hint in expected.items() if _has_arrays(hint)}
    if not expected and not _has_arrays(signature.return_annotation):
        return function

    def wrapper(*arguments, **options):
        given = signature.bind(*arguments, **options).arguments
        for name in expected:
            _check(name, given.get(name), expected[name])
        result = function(*arguments, **options)
        _check("the result", result, signature.return_annotation)
        return result

    return wrapper


def _check(name, value, hint):
    if _is_array_type(hint):
        if hasattr(value, "dtype") and not isinstance(value, _of_any_library(hint)):
            raise TypeError(f"{name} is {value.dtype}{list(value.shape)}, not {hint.__name__}")
    elif typing.get_origin(hint) in (typing.Union, types.UnionType):
        for member in filter(_has_arrays, typing.get_args(hint)):
            if _is_array_type(member) or type(value) is member:
                return _check(name, value, member)
    elif typing.get_origin(hint) is tuple and isinstance(value, tuple):
        for part, member in zip(value, typing.get_args(hint), strict=False):
            _check(name, part, member)
    elif type(value) is hint and _has_arrays(hint):
        with jaxtyping.jaxtyped("context"):  # Its fields agree with one another.
            for field, member in hint.__annotations__.items():
                _check(f"{name}.{field}", getattr(value, field), member)


def _is_array_type(hint):
    return isinstance(hint, type) and issubclass(hint, jaxtyping.AbstractArray)


@functools.cache
def _of_any_library(hint):
    return hint.dtype[typing.Any, hint.dim_str]


def _has_arrays(hint):
    is_named_tuple = isinstance(hint, type) and hasattr(hint, "_fields")
    members = hint.__annotations__.values() if is_named_tuple else typing.get_args(hint)
    return _is_array_type(hint) or any(map(_has_arrays, members))
