"""Taking values out of parsed JSON. A value of the wrong type is refused; an absent one is None, or empty."""

import math
from typing import Any

from .errors import InputError

Record = dict[str, Any]
MOST_COUNT = 10**13


def part(record: Record, *keys: str) -> Record:
    """The object at the end of a path of keys."""
    for key in keys:
        value = record.get(key)
        if value is None:
            return {}
        if not isinstance(value, dict):
            raise _wrong_type(key, "an object", value)
        record = value
    return record


def parts(record: Record, key: str) -> list[Record]:
    value = record.get(key)
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise _wrong_type(key, "a list of objects", value)
    return value


def label(record: Record, *keys: str) -> str | None:
    """The first of these keys that holds a name or an identifier."""
    for key in keys:
        value = record.get(key)
        if isinstance(value, dict | list):
            raise _wrong_type(key, "a name", value)
        if isinstance(value, float) and value.is_integer():
            # A file that passed through a data frame has 1.0 for the id 1.
            value = int(value)
        if value is not None and value != "":
            return encodable(str(value))
    return None


def encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no table can hold."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def count(record: Record, *keys: str) -> int | None:
    """The first of these keys that holds a count."""
    for key in keys:
        if (value := record.get(key)) is None:
            continue
        amount = value if type(value) is int else None if isinstance(value, bool) else as_number(value)
        if amount is None or not 0 <= amount <= MOST_COUNT or amount != int(amount):
            raise _wrong_type(key, f"a whole number from 0 to {MOST_COUNT:,}", value)
        return int(amount)
    return None


def number(record: Record, key: str) -> float | None:
    value = record.get(key)
    amount = as_number(value)
    if amount is None and value is not None and not isinstance(value, float):
        raise _wrong_type(key, "a number", value)
    return amount


def as_number(value: object) -> float | None:
    """A finite number, a boolean or the text of a number as a float, and anything else as None."""
    try:
        amount = float(value) if isinstance(value, int | float | str) else math.nan
    except (ValueError, OverflowError):
        return None
    return amount if math.isfinite(amount) else None


def _wrong_type(key: str, expected: str, value: object) -> InputError:
    found = "an object" if isinstance(value, dict) else "a list" if isinstance(value, list) else repr(value)[:60]
    fix = "Use the file as its tool wrote it, and check that this is the right reader for it."
    return InputError(f"{key[:80]!r} should be {expected}", found=found, fix=fix)
