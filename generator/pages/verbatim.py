"""The parts of page.md that are Markdown's alone: code, where `${{ … }}` is common, and `{#anchors}`."""

import re

_VERBATIM = re.compile(
    r"""
      (?P<code>^[ >]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?:.*\n)*?[ >]*(?P=fence)[`~]*[ ]*$
             |(?<![`\\])(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)(?P=ticks)(?!`)
             |\{\#[\w-]+(?:[ ][^{}\n\#]*)?\}
             |\$\{\{[ ]*(?:github|matrix|secrets|env|steps|inputs|vars|needs|runner)\.[^{}\n]*\}\}
             |[\ue000-\ue003])
    | \{\{(?:[^{]|\{(?!\{)){0,2000}?\}\} | \{%(?:[^{]|\{(?!%)){0,2000}?%\}
    """,
    re.MULTILINE | re.VERBOSE,
)
_HIDDEN = re.compile("\ue000(\\d+)\n*\ue001")


class Verbatim:
    """Hides those parts behind markers that keep every line's number, and puts them back."""

    def __init__(self, prose: str) -> None:
        self._parts: list[str] = []
        self.hidden = _VERBATIM.sub(self._hide, prose)

    def _hide(self, found: re.Match[str]) -> str:
        if (code := found["code"]) is None:
            return found[0]
        # Our own markers are private-use characters, so one that the author typed becomes an entity.
        self._parts.append(f"&#{ord(code)};" if len(code) == 1 else code)
        return f"\ue000{len(self._parts) - 1}" + "\n" * code.count("\n") + "\ue001"

    def restore(self, text: str) -> str:
        return _HIDDEN.sub(lambda found: self._parts[int(found[1])], text)
