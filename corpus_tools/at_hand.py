"""Small files that were just read for their fingerprints. Opening each again would cost more than parsing it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .fingerprints import sha256_file

_LARGEST, _MOST_BYTES = 16_384, 100_000_000
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class AtHand:
    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}
        self._room = _MOST_BYTES
        self.used: set[str] = set()
        """What was parsed from the very bytes that were fingerprinted."""

    def fingerprint(self, path: str) -> tuple[str, os.stat_result]:
        """The file's SHA-256, and its status before it was read."""
        descriptor = os.open(path, _FLAGS)
        try:
            size = (status := os.fstat(descriptor)).st_size
            content = os.read(descriptor, size + 1) if size <= min(_LARGEST, self._room) else None
        finally:
            os.close(descriptor)
        if content is None or len(content) != size:
            return sha256_file(path), status
        self._contents[path], self._room = content, self._room - size
        return hashlib.sha256(content).hexdigest(), status

    @contextmanager
    def offered(self) -> Iterator[None]:
        """To the readers, once."""
        token = _OFFERED.set(self)
        try:
            yield
        finally:
            _OFFERED.reset(token)
            self._contents = {}


_OFFERED: ContextVar[AtHand | None] = ContextVar("at_hand", default=None)


def content_at_hand(path: str) -> bytes | None:
    files = _OFFERED.get()
    if files is None or (content := files._contents.get(path)) is None:
        return None
    files.used.add(path)
    return content
