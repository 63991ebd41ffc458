"""Readers of other tools' files. Each public module here is one reader, found by its name."""

import pkgutil
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Literal, Protocol, cast

from ..errors import InputError, Warn, suggest

ColumnType = Literal["text", "integer", "number", "boolean"]
Row = dict[str, str | int | float | bool | None]


class Reader(Protocol):
    """What a reader's module defines."""

    COLUMNS: Mapping[str, ColumnType]
    """Every row has these keys, in this order."""

    def recognises(self, path: Path) -> bool:
        """Whether the file looks like this reader's. It reads little and never raises."""

    def companions(self, path: Path) -> list[Path]:
        """The other files that `read` opens for this one, so that they are fingerprinted too."""

    def holds_text(self, path: Path) -> bool:
        """Whether the file itself holds prompts or replies, which publishing it would disclose."""

    def read(self, path: Path, warn: Warn) -> Iterator[Row]:
        """The file's rows: counts and identifiers, never message text."""


def reader_names() -> list[str]:
    modules = (module.name for module in pkgutil.iter_modules(__path__))
    return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))


def get_reader(name: str) -> Reader:
    if name not in reader_names():
        raise InputError(f"there is no reader called {name!r}", fix=suggest(name, reader_names()))
    return cast(Reader, import_module(f"{__name__}.{name.replace('-', '_')}"))


def recognise(path: Path) -> str | None:
    """The name of the reader whose file this looks like."""
    return next((name for name in reader_names() if get_reader(name).recognises(path)), None)


def refuse_foreign(path: Path, reader: str) -> None:
    """Formats share field names, such as `input_tokens`, but not their meanings, so a mix-up could pass unnoticed."""
    if not get_reader(reader).recognises(path) and (other := recognise(path)):
        raise InputError(
            f"this is not a file for the {reader} reader", file=path, place="line 1", fix=f"Use the {other} reader."
        )
