"""Labels as text, and their order."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

import pyarrow as pa

from ..model.result import label_text


def is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def as_in_column(typed: str, kind: pa.DataType) -> str:
    """A label from study.yml as a column of that type spells it: `0.10` is "0.1" among numbers."""
    if pa.types.is_boolean(kind):
        return typed.lower()
    if is_number(kind):
        for parse in (int, float):
            with suppress(ValueError):
                return label_text(parse(typed))
    return typed


def natural_key(label: str) -> tuple[object, ...]:
    """Numbers by value, then text with its digits by value: -1, 0.25, 0.5, 10, run2, run10."""
    if re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", label):
        return (0, float(label), label)
    parts = re.split(r"([0-9]{1,30})", label.casefold())
    return (1, [int(part) if index % 2 else part for index, part in enumerate(parts)], label)


def in_order(present: Iterable[str], declared: Mapping[str, str | None], kind: pa.DataType) -> list[tuple[str, str]]:
    """The levels that are present, each with its display name: the declared ones first."""
    rest = set(present)
    names = {as_in_column(typed, kind): name or typed for typed, name in declared.items()}
    first = [(level, name) for level, name in names.items() if level in rest]
    return first + [(level, level) for level in sorted(rest - set(names), key=natural_key)]
