"""Keeps text from the data as text in Markdown."""

import re

# Everything that HTML, Markdown or one of its common extensions could act on, at the start of a line too.
_ACTIVE = re.compile(r"""[&<>"'`*_\[\]{}|\\#~^$]|^[-+=:!?/]|(?<=\d)[.)](?= )|(?<=[-+=:/])[-+=/]|:(?=\S)""")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\u2028\u2029]+")


def escaped(text: str) -> str:
    """On one line, and safe in Markdown, in HTML and in a quoted attribute."""
    return _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", _CONTROL.sub(" ", text))
