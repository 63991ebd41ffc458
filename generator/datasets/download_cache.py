"""Downloads that a build has made before. Each entry is a folder of files, each named by its SHA-256."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from corpus_tools.fingerprints import sha256_file

from ..study.cache import CACHE, recall, remember

Maker = Callable[[Path], tuple[Mapping[str, Path], list[str]]]
"""Writes files into an empty folder. Returns them by name, and the warnings to repeat whenever they are used."""
Entry = tuple[dict[str, Path], list[str]]


def fingerprint_of(download: Path) -> str:
    return download.name if download.is_relative_to(CACHE) else sha256_file(download)


def shelved(slug: str, name: str, key: str, make: Maker) -> Entry:
    """The entry with this name and key, made if it is not there. Whatever had the name before is deleted."""
    if found := _look_up(slug, name, key):
        return found
    from filelock import FileLock

    root = CACHE / slug / "downloads"
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / f"{name}.lock"):
        if found := _look_up(slug, name, key):
            return found
        folder, unfinished = root / name, root / f"{name}.unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        try:
            files, warnings = _copy_of_a_twin(slug, key, unfinished) or make(unfinished)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            kept = {file: path.replace(folder / sha256_file(path)) for file, path in files.items()}
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
        listing = {file: (path.name, _stamp(path)) for file, path in kept.items()}
        # Last, so that an interrupted build leaves no entry.
        remember(f"{slug}/downloads/{name}", key, {"files": listing, "warnings": warnings})
        return kept, warnings


def _look_up(slug: str, name: str, key: str) -> Entry | None:
    if (entry := recall(f"{slug}/downloads/{name}", key)) is None:
        return None
    files = {}
    for file, (sha256, stamp) in entry["files"].items():
        files[file] = path = CACHE / slug / "downloads" / name / sha256
        if not path.is_file() or (_stamp(path) != stamp and sha256_file(path) != sha256):
            return None
    return files, entry["warnings"]


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _copy_of_a_twin(slug: str, key: str, folder: Path) -> Entry | None:
    """A draft and the versions that differ from it only in prose have the same tables."""
    for index in sorted((CACHE / slug / "downloads").glob("*.json")):
        try:
            if twin := _look_up(slug, index.stem, key):
                return {file: shutil.copyfile(path, folder / file) for file, path in twin[0].items()}, twin[1]
        except FileNotFoundError:
            continue  # Another build is replacing it.
    return None
