"""The names that a page already uses, which no result may take."""

_FUNCTIONS = "finding figure table headline cited range dict namespace caller loop self"
_KEYWORDS = "and or not in is if else true false none True False None"
RESERVED_NAMES = frozenset(f"{_FUNCTIONS} {_KEYWORDS}".split())
