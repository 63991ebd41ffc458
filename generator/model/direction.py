"""Keeps a right-to-left label from reordering the numbers and labels beside it."""

import re

_OPEN, _CLOSE = "\u2067", "\u2069"
_LETTER = "[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
# A run goes on across spaces, commas and a label's own whole numbers, but never across a sign, a decimal or a colon.
_RUN = re.compile(rf"{_LETTER}(?:(?:[ ,.'\"_/\u200c\u200d-]{{0,3}}|[ -]\d+ ){_LETTER})*(?:[ -]\d+$)?")
_STEERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_PLACES = re.compile(
    r"(?P<plain><(title|option|text)\b[^<>]*>[^<]*)|(?P<hidden><[a-zA-Z][^<>]*>|\]\([^()\s]*\))"
    f"|{_OPEN}(?P<run>[^<{_CLOSE}]*){_CLOSE}"
)


def has_direction(text: str) -> bool:
    return not text.isascii() and bool(re.search(_LETTER, text) or _STEERING.search(text))


def isolated(text: str) -> str:
    """With each right-to-left run between Unicode's isolates, and without the characters that force a direction."""
    return text if text.isascii() else _RUN.sub(rf"{_OPEN}\g<0>{_CLOSE}", _STEERING.sub("", text))


def with_isolates_as_tags(html: str) -> str:
    """A tag is not copied with the text. An attribute can be an address, so it gets neither."""

    def placed(found: re.Match[str]) -> str:
        if found["run"] is not None:
            return f'<bdi dir="rtl">{found["run"]}</bdi>'
        tag, end, text = found[0].partition(">") if found["plain"] else (found[0], "", "")
        return _STEERING.sub("", tag) + end + text

    return _PLACES.sub(placed, html) if _OPEN in html else html
