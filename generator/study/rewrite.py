"""Sets keys in the text of a YAML file, and leaves every other character as it was: comments, quotes, line endings."""

from typing import Any

import yaml

from corpus_tools.yaml_text import KeyPath


def with_key(text: str, path: KeyPath, key: str, value: str, *, before: str | None = None) -> str:
    """Sets a key of the mapping at `path` to a number. A new key goes first, or `before` another."""
    mapping: Any = yaml.compose(text, yaml.BaseLoader)
    for name in path:
        mapping = next(child for own, child in mapping.value if own.value == name)
    keys = {own.value: (own, child) for own, child in mapping.value}
    if key in keys:
        start, end = keys[key][1].start_mark.index, keys[key][1].end_mark.index
        return f"{text[:start]}{' ' * (start == end)}{value}{text[end:]}"
    following = keys.get(before, mapping.value[0])[0]
    start, line_end = following.start_mark.index, "\r\n" if "\r\n" in text else "\n"
    name = f'"{key}"' if following.style == '"' else key
    rest = ", " if mapping.flow_style else line_end + " " * following.start_mark.column
    return f"{text[:start]}{name}: {value}{rest}{text[start:]}"
