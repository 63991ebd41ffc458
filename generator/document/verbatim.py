"""The parts of page.md that are Markdown's alone: code, where `${{ … }}` is common, and `{#anchors}`."""

import re

from .text import Code, Markdown

_VERBATIM = re.compile(
    r"""
      (?P<code>^[ >]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?:.*\n)*?[ >]*(?P=fence)[`~]*[ ]*$
             |(?<![`\\])(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)(?P=ticks)(?!`)
             |\{\#[\w-]+(?:[ ][^{}\n\#]*)?\}
             |\$\{\{[ ]*(?:github|matrix|secrets|env|steps|inputs|vars|needs|runner)\.[^{}\n]*\}\})
    | \{\{(?:[^{]|\{(?!\{)){0,2000}?\}\} | \{%(?:[^{]|\{(?!%)){0,2000}?%\}
    """,
    re.MULTILINE | re.VERBOSE,
)


class Verbatim:
    """Masks those parts while Jinja parses the page, keeping every line's number."""

    def __init__(self, prose: str) -> None:
        self._codes: list[Code] = []
        self.masked = _VERBATIM.sub(self._mask, prose.replace("\0", "\ufffd"))

    def _mask(self, found: re.Match[str]) -> str:
        if (code := found["code"]) is None:
            return found[0]
        self._codes.append(Code(code))
        return f"\0{len(self._codes) - 1}" + "\n" * code.count("\n") + "\1"

    def parts(self, masked: str) -> list[str]:
        pieces = re.split("\0(\\d+)\n*\1", masked)
        return [self._codes[int(piece)] if index % 2 else Markdown(piece) for index, piece in enumerate(pieces)]
