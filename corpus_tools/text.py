"""Small files that people type: a study file, a page, a rate card."""

from pathlib import Path

from .errors import InputError

MOST_BYTES = 2_000_000


def read_typed_file(path: Path) -> str:
    """The file's text exactly, byte-order mark and line endings included, so that it encodes to the same bytes."""
    if not path.is_file():
        raise InputError("there is no such file", file=path, fix="Create it, or correct its name.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"is over the limit of {MOST_BYTES:,} bytes", file=path, fix="Move data to a file of its own.")
    data = path.read_bytes()
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("is not UTF-8 text", file=path, place=f"line {line}", fix="Save it as UTF-8.") from None


def plain_lines(text: str) -> str:
    """The text as any editor would show it: no byte-order mark, and one kind of line ending."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
