"""The names that a page already uses, which no result may take, and how a result is named beside the tables."""

TABLES, RESULTS = "tables.", "results."

_FUNCTIONS = "finding figure table headline cited range dict namespace caller loop self"
_KEYWORDS = "and or not in is if else true false none True False None"
RESERVED_NAMES = frozenset(f"{_FUNCTIONS} {_KEYWORDS}".split())
