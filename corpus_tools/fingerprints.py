"""SHA-256 of raw bytes: never of normalised text, and never a modification time."""

import hashlib
import os

_BLOCK = 1 << 16


def sha256_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def sha256_file(path: str | os.PathLike[str]) -> str:
    digest = hashlib.sha256()
    # Unbuffered, because hashlib.file_digest and a buffered file each allocate more than a small file holds.
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        while block := file.read(_BLOCK):
            digest.update(block)
    return digest.hexdigest()
