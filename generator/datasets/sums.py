"""SHA256SUMS, as GNU's `sha256sum` writes and reads it."""

import re
from collections.abc import Mapping

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}
_LINE = re.compile(r"(\\?)([0-9a-fA-F]{64}) [ *](?:\./)?(.+)")


def write_sums(fingerprints: Mapping[str, str]) -> bytes:
    lines = []
    for path, sha256 in sorted(fingerprints.items()):
        escaped = path.translate(str.maketrans(_ESCAPES))
        lines.append("\\" * (escaped != path) + f"{sha256}  {escaped}\n")
    return "".join(lines).encode()


def read_sums(data: bytes) -> list[tuple[str, str]] | None:
    """Each path with its SHA-256, or None if a line is something else."""
    plain = {escape: character for character, escape in _ESCAPES.items()}
    entries = []
    for line in filter(None, re.split(r"\r?\n", data.decode(errors="replace"))):
        if not (found := _LINE.fullmatch(line)):
            return None
        path = re.sub(r"\\[\\nr]", lambda escape: plain[escape[0]], found[3]) if found[1] else found[3]
        entries.append((path, found[2].lower()))
    return entries
