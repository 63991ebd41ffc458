"""A new folder that appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpus_tools.errors import InputError

from ..model.files import staged


def refuse_if_taken(folder: Path) -> None:
    if os.path.lexists(folder) and (folder.is_symlink() or not folder.is_dir() or any(folder.iterdir())):
        fix = "Choose another name, or move it away first."
        raise InputError("this already exists, and nothing is ever written over", file=folder, fix=fix)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yields a hidden folder of the same name, which takes its place if the block ends well."""
    refuse_if_taken(folder)
    with staged(folder.resolve()) as new:
        new.mkdir()
        yield new
        refuse_if_taken(folder)
