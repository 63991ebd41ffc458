"""JSON as a release stores it: a line for each cell, source or row, so that a diff shows just what moved."""

import json
import sys
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from corpus_tools.errors import InputError

RESTORE = "A release is never edited. Restore it from git or from its publisher; to change a study, release it again."

_LARGEST = sys.float_info.max
_inline = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def dump(value: Any) -> bytes:
    # An escape in YAML or in a template can make a lone surrogate, and its backslash form is JSON's own.
    return (_laid_out(value, "") + "\n").encode(errors="backslashreplace")


def _laid_out(value: Any, indent: str) -> str:
    inner = indent + " "
    if isinstance(value, dict) and value:
        lines = (f"{inner}{_inline(key)}: {_laid_out(part, inner)}" for key, part in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict | list | tuple):
        return "[\n" + ",\n".join(inner + _inline(item) for item in value) + f"\n{indent}]"
    return _inline(value)


def parse(data: bytes, name: str, shape: Any = Any) -> Any:
    """Anyone can make fingerprints agree, so what they cover is still checked against its type."""
    try:
        value = json.loads(data.decode(), parse_constant=_refuse)
        if _fits(shape)(value):
            return value
    except (ValueError, RecursionError):
        pass
    raise InputError("is not what a release stores under this name", file=name, fix=RESTORE)


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _plain_types(shape: Any) -> frozenset[type] | None:
    """A literal stands for its type, since a later studypress may know more values."""
    if get_origin(shape) is Literal:
        return frozenset(map(type, get_args(shape)))
    if get_origin(shape) in (Union, UnionType):
        options = [_plain_types(option) for option in get_args(shape)]
        return None if None in options else frozenset(kind for option in options for kind in option or ())
    if shape in (str, int, float, bool, type(None)):
        return frozenset((int, float) if shape is float else (shape,))
    return None


@cache
def _fits(shape: Any) -> Callable[[Any], bool]:
    """Keys that the type does not know are allowed."""
    origin, arguments = get_origin(shape), get_args(shape)
    if types := _plain_types(shape):
        if float in types:
            return lambda value: type(value) in types and (type(value) not in (int, float) or abs(value) <= _LARGEST)
        return lambda value: type(value) in types
    if is_typeddict(shape):
        required, fields = shape.__required_keys__, {key: _fits(of) for key, of in get_type_hints(shape).items()}
        return lambda value: (
            type(value) is dict
            and required <= value.keys()
            and all(fields[key](part) for key, part in value.items() if key in fields)
        )
    inner = [_fits(argument) for argument in arguments]
    if origin is list:
        return lambda value: type(value) is list and all(map(inner[0], value))
    if origin is dict:
        return lambda value: type(value) is dict and all(map(inner[1], value.values()))
    if origin is tuple:
        return lambda value: (
            type(value) is list
            and len(value) == len(inner)
            and all(fits(part) for fits, part in zip(inner, value, strict=True))
        )
    if origin in (Union, UnionType):
        return lambda value: any(fits(value) for fits in inner)
    return lambda value: True
