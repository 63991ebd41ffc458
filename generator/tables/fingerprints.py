"""One fingerprint for many files."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

from corpus_tools.fingerprints import sha256_bytes
from corpus_tools.patterns import is_literal

from ..model.files import composed

Spelling = Callable[[str], str]


def combined_fingerprint(parts: Sequence[tuple[str, str]]) -> str:
    """The SHA-256 of what `sha256sum` would print for these (name, fingerprint) pairs, in order of name."""
    return sha256_bytes("".join(f"{sha256}  {name}\n" for name, sha256 in sorted(parts)).encode())


def private_fingerprint(pattern: str, parts: Sequence[tuple[str, str]], released: str | None) -> tuple[str, Spelling]:
    """A release does not keep private names, so how it spelt their accents is found by trying each way."""
    if is_literal(pattern) and len(parts) == 1:
        return parts[0][1], str
    if released and not all(path.isascii() for path, _ in parts):
        for spelt in (composed, partial(unicodedata.normalize, "NFD")):
            if combined_fingerprint([(spelt(path), sha256) for path, sha256 in parts]) == released:
                return released, spelt
    return combined_fingerprint(parts), str
