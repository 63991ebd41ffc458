"""What a build remembers. Keys are content and code, never times, so the folder can be deleted at any moment."""

import json
import os
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import corpus_tools
from corpus_tools.fingerprints import sha256_bytes

from .. import __version__

CACHE = Path(".studypress/cache")


@cache
def library_versions() -> dict[str, str]:
    return {"studypress": __version__} | {name: version(name) for name in ("duckdb", "numpy", "pyarrow", "scipy")}


@cache
def _code_fingerprint() -> str:
    """An install from git can change without a new version number, so the code itself is part of every key."""
    roots = (Path(__file__).parent, Path(corpus_tools.__file__).parent)
    return sha256_bytes(b"".join(path.read_bytes() for root in roots for path in sorted(root.rglob("*.py"))))


def cache_key(*content: Any) -> str:
    return sha256_bytes(json.dumps([_code_fingerprint(), library_versions(), content]).encode())


def recall(name: str, key: str) -> Any:
    """What was remembered under this name, if it had this key and is whole; otherwise None."""
    try:
        header, _, body = (CACHE / f"{name}.json").read_bytes().partition(b"\n")
    except FileNotFoundError:
        return None
    return json.loads(body) if header == f"{key} {sha256_bytes(body)}".encode() else None


def remember(name: str, key: str, value: Any) -> None:
    path = CACHE / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    body = json.dumps(value, allow_nan=False).encode()
    unfinished = path.with_suffix(f".{os.getpid()}.tmp")
    unfinished.write_bytes(f"{key} {sha256_bytes(body)}\n".encode() + body)
    unfinished.replace(path)
