"""A run's settings as short texts, which disclose neither a prompt nor a key."""

import hashlib
import json
import re

from ..json_fields import Record, encodable
from . import Settings

# How a run was carried out, and seeds, which make replicates: neither changes what is measured.
_INCIDENTAL = re.compile(
    r"api_?key|secret|password|credential|(^|_|auth|access)token$|url|host|header|seed$|timeout|retries|connections"
    r"|concurren|^batch|batch_size|^cache|device|parallel_size|memory",
    re.IGNORECASE,
)
_NAME = re.compile(r"[\w.:/+-]{1,60}")


def settings_of(*groups: Record) -> Settings:
    """Two groups may give one name different values, as a task and its solver can."""
    found: dict[str, dict[str, None]] = {}
    for group in groups:
        for name, value in group.items():
            if value is not None and not _INCIDENTAL.search(name):
                found.setdefault(encodable(name), {})[_as_text(value)] = None
    return {name: "/".join(values) for name, values in found.items()}


def short_hash(text: str, digits: int) -> str:
    return hashlib.sha256(encodable(text).encode()).hexdigest()[:digits]


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return text if _NAME.fullmatch(text) else f"#{short_hash(text, 8)}"
