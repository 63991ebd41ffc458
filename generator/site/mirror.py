"""Keeps a generated folder up to date, touching only what differs."""

import filecmp
import shutil
from collections.abc import Set
from pathlib import Path

from corpus_tools.errors import InputError

from ..model.files import remove_files, write_file
from .stamps import listing, make_folders

Files = dict[str, bytes | Path]
"""Content, or the file to copy, by relative path."""

MARK = ".generated"


def claim(root: Path) -> None:
    """Marks a folder as generated, unless it holds someone's own files."""
    if not (root / MARK).exists():
        if listing(root):
            fix = "Move your own files elsewhere and delete the folder: every build rewrites it."
            raise InputError("holds files that studypress did not write", file=root, fix=fix)
        write_file(root / MARK, b"Written by `studypress build`. Edits here are lost.\n")


def mirror(files: Files, root: Path, present: Set[str]) -> None:
    """Puts these files in the place of those that are `present`."""
    remove_files(root, present - files.keys() - {MARK})
    make_folders(root, files.keys() - present)
    for name, content in files.items():
        path = root / name
        if isinstance(content, Path):
            filecmp.clear_cache()
            if name not in present or not filecmp.cmp(content, path, shallow=False):
                shutil.copyfile(content, path)
        elif name not in present or path.read_bytes() != content:
            path.write_bytes(content)
