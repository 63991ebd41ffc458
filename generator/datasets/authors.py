"""Whether an author is a person, and the parts of a person's name."""

import re
import unicodedata
from typing import NamedTuple

from ..model.snapshot import Author

_ORGANISATION = re.compile(
    r"[\d&@/]|\b(?:and|of|for|the|labs?|laborator\w+|team|group|universi\w+|institut\w*|college|school|department"
    r"|cent(?:er|re)|foundation|consortium|collaboration|committee|community|project|society|association|agency|council"
    r"|initiative|research|authors|contributors|maintainers|developers|company|corporation|corp|inc|ltd|llc|gmbh"
    r"|technologies|systems|analytics|deepmind|hugging|(?-i:AI))\b",
    re.IGNORECASE,
)
_BIBTEX_ORDER = re.compile(r"([^,]+), *((?:Jr|Sr)\.?|II|III|IV), *([^,]+)")


class Names(NamedTuple):
    family: str
    given: str = ""
    suffix: str = ""


def is_person(author: Author) -> bool:
    name = author["name"]
    if kind := author.get("kind"):
        return kind == "person"
    if author["orcid"] or author["affiliation"]:
        return True
    return len(name_words(name)) > 1 and " " in name and not name.islower() and not _ORGANISATION.search(name)


def person_names(name: str) -> Names:
    """No word is lost: a title or a nickname stays with the given names."""
    from nameparser import parse

    if found := _BIBTEX_ORDER.fullmatch(name):
        return Names(found[1].strip(), found[3], found[2])
    parts = parse(name).as_dict()
    nickname = parts["nickname"] and f"({parts['nickname']})"
    given = " ".join(filter(None, [parts["title"], parts["given"], parts["middle"], nickname]))
    names = Names(parts["family"], given, parts["suffix"])
    return names if names.family and name_words(" ".join(names)) == name_words(name) else Names(name)


def name_words(name: str) -> list[str]:
    """What stays the same however a name is split and ordered."""
    return sorted("".join(" " if unicodedata.category(each)[0] == "P" else each for each in name).split())


def orcid_url(author: Author) -> str | None:
    return author["orcid"] and f"https://orcid.org/{author['orcid']}"
