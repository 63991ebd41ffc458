"""Tells a file that git or an editor converted from one that was really changed."""

from corpus_tools.fingerprints import sha256_bytes

ONLY_LINE_ENDINGS = (
    "Git converts line endings unless .gitattributes has the line `data/** -text`. Add that line, then delete the "
    "converted files and restore them with `git restore`."
)


def with_line_feeds(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def is_other_line_endings_of(data: bytes, sha256: str) -> bool:
    plain = with_line_feeds(data)
    return any(other != data and sha256_bytes(other) == sha256 for other in (plain, plain.replace(b"\n", b"\r\n")))
