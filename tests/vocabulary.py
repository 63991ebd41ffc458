"""A made-up tiktoken encoding, so that tests count tokens with no download.

Import the fixture (`from tests.vocabulary import vocabulary`), or call `install(monkeypatch)` in your own.
Every byte is a token, and so is each of `WORDS`, alone or after one space: "the cat sat" is 3 tokens, "xyz" is 3.
"""

import pytest
import tiktoken
from tiktoken import registry

NAME = "made_up"
WORDS = ("the", "cat", "sat", "on", "mat", "word")


def made_up_encoding():
    pieces = [bytes([byte]) for byte in range(256)]
    pieces += [f"{space}{word}".encode() for word in WORDS for space in ("", " ")]
    return {
        "name": NAME,
        "pat_str": r" ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+",
        "mergeable_ranks": {piece: rank for rank, piece in enumerate(pieces)},
        "special_tokens": {"<|endoftext|>": len(pieces)},
    }


def install(monkeypatch):
    """Makes `made_up` a tiktoken encoding, and the default encoding's name another name for it."""
    tiktoken.list_encoding_names()
    monkeypatch.setattr(registry, "ENCODINGS", {})
    for name in (NAME, "o200k_base"):
        monkeypatch.setitem(registry.ENCODING_CONSTRUCTORS, name, made_up_encoding)
    return NAME


@pytest.fixture
def vocabulary(monkeypatch):
    """The made-up encoding's name. While a test uses this, the default encoding counts the same way."""
    return install(monkeypatch)
