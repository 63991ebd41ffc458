"""Changes a versions/ folder all at once. One rename decides: before it nothing has changed, after it everything."""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from ..model.files import files_in, staged, write_file
from ..model.folder import SiteFolder

_DECIDED, _NEW, _REMOVED = ".decided", "new", "removed"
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
    finish(versions)


def finish(versions: Path) -> None:
    """Carries out a change that has been decided. It can be interrupted and repeated, so whoever comes next does it."""
    if (decided := versions / _DECIDED).is_dir():
        with one_writer(versions.parent):
            if decided.is_dir():
                _carry_out(decided, versions)


def _carry_out(decided: Path, versions: Path) -> None:
    files_in(versions)  # Refuses links.
    for name in sorted(files_in(decided / _NEW)):
        (versions / name).parent.mkdir(parents=True, exist_ok=True)
        (decided / _NEW / name).replace(versions / name)
    removed = (decided / _REMOVED).read_text(errors="replace") if (decided / _REMOVED).is_file() else ""
    for name in filter(_INSIDE.fullmatch, removed.splitlines()):
        (versions / name).unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs((versions / name).parent)
    shutil.rmtree(versions / ".unfinished", ignore_errors=True)
    shutil.rmtree(decided.rename(versions / ".unfinished"))
