"""A new folder that appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from corpus_tools.errors import InputError


def refuse_if_taken(folder: Path) -> None:
    if os.path.lexists(folder) and (folder.is_symlink() or not folder.is_dir() or any(folder.iterdir())):
        fix = "Choose another name, or move it away first."
        raise InputError("this already exists, and nothing is ever written over", file=folder, fix=fix)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yields a hidden folder of the same name, which takes its place if the block ends well."""
    refuse_if_taken(folder)
    folder = folder.absolute()
    missing = [parent for parent in folder.parents if not parent.exists()]
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".new-", dir=folder.parent) as scratch:
            staged = Path(scratch, folder.name)
            staged.mkdir()
            yield staged
            refuse_if_taken(folder)
            if folder.exists():  # It is empty, and may be someone's working directory, so it stays.
                for entry in list(staged.iterdir()):
                    entry.rename(folder / entry.name)
            else:
                staged.rename(folder)
    except BaseException:
        for parent in missing:
            with suppress(OSError):
                parent.rmdir()
        raise
