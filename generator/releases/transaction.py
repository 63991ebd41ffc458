"""Changes a versions/ folder all at once. One rename decides: before it nothing has changed, after it everything."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path

from corpus_tools.errors import InputError

from .stored_json import RESTORE

_UNFINISHED, _DECIDED = ".unfinished", ".decided"
_NEW, _REMOVED = "new", "removed"
_LOCK = Path(".studypress/release.lock")
_INSIDE = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)*")


def files_in(root: Path, *, hidden: bool = False) -> set[str]:
    """Relative paths. A link could make a release publish, or overwrite, any file of this machine."""
    files, pending = set(), [""]
    while pending:
        folder = pending.pop()
        with os.scandir(f"{root}/{folder}") as entries:
            for entry in entries:
                if entry.is_symlink():
                    raise InputError("is a link, and a release holds none", file=entry.path, fix=RESTORE)
                if not hidden and (entry.name.startswith(".") or entry.name in ("Thumbs.db", "desktop.ini")):
                    continue
                if entry.is_dir():
                    pending.append(f"{folder}{entry.name}/")
                else:
                    files.add(folder + entry.name)
    return files


def one_writer() -> AbstractContextManager[object]:
    _LOCK.parent.mkdir(exist_ok=True)
    return _lock(_LOCK.absolute())


@cache
def _lock(path: Path) -> AbstractContextManager[object]:
    """One object for each path, so that whoever holds it can take it again."""
    from filelock import FileLock

    return FileLock(path)


class Transaction:
    def __init__(self, stage: Path) -> None:
        self._stage = stage

    def path(self, name: str) -> Path:
        """Where to write what will be versions/<name>."""
        path = self._stage / _NEW / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def remove(self, names: Iterable[str]) -> None:
        """A name that is also written is kept."""
        gone = sorted(name for name in names if not (self._stage / _NEW / name).exists())
        (self._stage / _REMOVED).write_bytes("\n".join(gone).encode())


@contextmanager
def changing(versions: Path) -> Iterator[Transaction]:
    stage = versions / _UNFINISHED
    shutil.rmtree(stage, ignore_errors=True)
    try:
        (stage / _NEW).mkdir(parents=True)
        (stage / ".gitignore").write_bytes(b"*\n")
        yield Transaction(stage)
        stage.rename(versions / _DECIDED)
    except BaseException:
        shutil.rmtree(stage, ignore_errors=True)
        with suppress(OSError):
            versions.rmdir()
        raise
    finish(versions)


def finish(versions: Path) -> None:
    """Carries out a change that has been decided. It can be interrupted and repeated, so whoever comes next does it."""
    if (decided := versions / _DECIDED).is_dir():
        with one_writer():
            if decided.is_dir():
                _carry_out(decided, versions)


def _carry_out(decided: Path, versions: Path) -> None:
    files_in(versions, hidden=True)  # Refuses links.
    for name in sorted(files_in(decided / _NEW, hidden=True)):
        (versions / name).parent.mkdir(parents=True, exist_ok=True)
        (decided / _NEW / name).replace(versions / name)
    removed = (decided / _REMOVED).read_bytes().decode(errors="replace") if (decided / _REMOVED).is_file() else ""
    for name in filter(_INSIDE.fullmatch, removed.splitlines()):
        (versions / name).unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs((versions / name).parent)
    shutil.rmtree(versions / _UNFINISHED, ignore_errors=True)
    shutil.rmtree(decided.rename(versions / _UNFINISHED))
