"""Changes a versions/ folder all at once. One rename decides: before it nothing has changed, after it everything."""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from corpus_tools.errors import InputError

from ..model.files import files_in, staged, write_file
from ..model.folder import SiteFolder
from .layout import LATEST

_DECIDED, _NEW, _REMOVED, _FOLLOWS = ".decided", "new", "removed", "follows"
_INSIDE = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)*")


def one_writer(study: Path) -> AbstractContextManager[object]:
    """Whoever holds it can take it again."""
    from filelock import FileLock

    return FileLock(SiteFolder.around(study).work.absolute() / "release.lock", is_singleton=True)


def commit(versions: Path, written: Iterable[tuple[str, bytes]], removed: set[str]) -> None:
    """Paths are from versions/. One that is both written and removed is kept."""
    with staged(versions / _DECIDED, locked=True) as stage:
        for name, content in written:
            write_file(stage / _NEW / name, content)
        write_file(stage / _REMOVED, "\n".join(sorted(removed - files_in(stage / _NEW))).encode())
        write_file(stage / _FOLLOWS, _content(versions / LATEST))
    finish(versions)


def finish(versions: Path) -> None:
    """Carries out a change that has been decided. It can be interrupted and repeated, so whoever comes next does it."""
    if (decided := versions / _DECIDED).is_dir():
        with one_writer(versions.parent):
            if decided.is_dir():
                _carry_out(decided, versions)


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _carry_out(decided: Path, versions: Path) -> None:
    """The decision stays whole, and in git's sight, to the end. So git can undo all of it, and never just a part."""
    files_in(versions)  # Refuses links.
    known = (_content(decided / _FOLLOWS), _content(decided / _NEW / LATEST))
    if (decided / _FOLLOWS).exists() and _content(versions / LATEST) not in known:
        cause = "is left from an interrupted change to other releases than those beside it now"
        raise InputError(cause, file=decided, fix="Delete it, or go back to the branch where it was made.")
    for name in sorted(files_in(decided / _NEW)):
        (versions / name).parent.mkdir(parents=True, exist_ok=True)
        (link := decided / "link").unlink(missing_ok=True)
        try:
            link.hardlink_to(decided / _NEW / name)
        except OSError:
            shutil.copyfile(decided / _NEW / name, link)
        link.replace(versions / name)
    for name in filter(_INSIDE.fullmatch, _content(decided / _REMOVED).decode(errors="replace").splitlines()):
        (versions / name).unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs((versions / name).parent)
    shutil.rmtree(versions / ".unfinished", ignore_errors=True)
    shutil.rmtree(decided.rename(versions / ".unfinished"))
