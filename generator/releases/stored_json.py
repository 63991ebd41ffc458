"""JSON as a release stores it: a line for each cell, source or row, so that a diff shows just what moved."""

import json
from pathlib import Path
from typing import Any

from corpus_tools.errors import InputError

RESTORE = "A release is never edited. Restore it from git or from its publisher; to change a study, release it again."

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


def parse(data: bytes, name: Path | str, shape: Any) -> Any:
    """Anyone can make fingerprints agree, so what they cover is still checked against its type."""
    import msgspec

    try:
        # msgspec only judges. It would drop the keys that a later studypress adds, and refuses an escaped surrogate.
        msgspec.json.decode(data.replace(b"\\ud", b"\\u0"), type=shape)
        return json.loads(data.decode())
    except (ValueError, RecursionError) as error:
        cause = "is not what this studypress stores under this name"
        raise InputError(cause, file=name, found=str(error)[:200], fix=RESTORE) from None
