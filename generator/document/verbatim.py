"""The parts of page.md that Jinja must not see: code, where `${{ … }}` is common, `{#anchors}`, maths and citations."""

import re
from bisect import bisect_left
from functools import cache, lru_cache
from typing import NamedTuple

from .text import Code, Markdown

_STRING = r"""(?:"(?:[^"\\]|\\[\s\S]){0,2000}+"|'(?:[^'\\]|\\[\s\S]){0,2000}+')"""
JINJA_TAG = rf"""
      \{{\{{(?:{_STRING}|[^{{"']|\{{(?!\{{)){{0,2000}}?\}}\}} | \{{%(?:{_STRING}|[^{{"']|\{{(?!%)){{0,2000}}?%\}}
    | \{{\{{(?:[^{{]|\{{(?!\{{)){{0,2000}}?\}}\}} | \{{%(?:[^{{]|\{{(?!%)){{0,2000}}?%\}}
"""
_CODE = r"""
      ^[ >]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?:.*\n)*?[ >]*(?P=fence)[`~]*[ ]*$
    | (?<![`\\])(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)(?P=ticks)(?!`)
    | \{\#[\w-]+(?:[ ][^{}\n\#]*)?\}
    | \$\{\{[ ]*(?:github|matrix|secrets|env|steps|inputs|vars|needs|runner)\.[^{}\n]*\}\}
"""
_IN_A_PARAGRAPH = r"(?:[^$\\\n]|\\[\s\S]|\n(?![ >]*\n))"
# Inline maths follows Pandoc's rule, which leaves "$5 and $6" alone. Nor is "${{ cost }}" or "$5 in US$" maths.
_MATHS = rf"""
      \$\$(?=[\s>]*[^\s$]){_IN_A_PARAGRAPH}{{1,5000}}+\$\$
    | \\begin\{{(?P<environment>(?:equation|align|gather|multline)\*?)\}}[\s\S]{{1,5000}}?\\end\{{(?P=environment)\}}
    | (?<![A-Za-z\d$])\$(?!\s|\{{\{{|\d[\d,.]*\w?[ ][a-z]{{2,}}[ ])(?:(?!`){_IN_A_PARAGRAPH}){{1,2000}}+
      (?<!\s)(?!(?<=[/(–-])\$\w)\$(?!\d|\{{\{{)
"""
KEY = r"(?:\w+(?:[:./+-]+\w+)*|\{[^{}\s]+\})"
_BRACKETED = r"(?:[^\[\]{}`\n]|\n(?![ >]*\n)|(?<=@)\{[^{}\s]+\}){0,2000}+"
_CITATION = rf"""
      (?<![\\!])\[(?!\^)(?=(?:[^\[\]]{{0,500}}?[\s;])?-?@[\w{{]){_BRACKETED}\](?!\(|\[(?!@))
    | (?<![\w\\/@.\[=-])@{KEY}(?:[ ]\[(?![^\]]*@|\^){_BRACKETED}\](?![(\[]))?
"""
_NOTATION = rf"(?P<escape>\\[$@]) | \\\\ | (?P<maths>{_MATHS}) | (?P<citation>{_CITATION})"
_NO_PROSE = r"""
      <!--[\s\S]*?--> | \{\#[\s\S]*?\#\} | <(?P<raw>script|style|pre|code|kbd)\b[\s\S]*?</(?P=raw)>
    | </?[a-zA-Z][\w-]*(?:\s+[\w:-]+=[^<>]*)?> | \]\([^()\s{]*\) | \bhttps?://[^\s{`\]]+
"""
_PLAIN = rf"(?P<code>{_CODE}) | (?P<tag>{JINJA_TAG})"
_OWNS_INDENTED_LINES = re.compile(r"[-*+:] |\d+[.)] |!!!|\?\?\?|===|\[\^|\{%|<")
_QUOTE = re.compile(" *>")
_MASK = re.compile("\0(\\d+)\n*\1")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE | re.VERBOSE)


def lines_before(found: re.Match[str]) -> int:
    return bisect_left(_line_ends(found.string), found.start())


@lru_cache(maxsize=4)
def _line_ends(text: str) -> list[int]:
    return [end.start() for end in re.finditer("\n", text)]


class Notation(NamedTuple):
    """A formula or a citation, as it was typed."""

    is_maths: bool
    typed: str
    line: int


class Verbatim:
    """Masks those parts while Jinja parses the page, keeping every line's number."""

    def __init__(self, prose: str, *, notation: bool = False) -> None:
        """Without `notation`, maths and citations are Markdown like any other."""
        self._kept: list[str | Notation] = []
        self._has_notation = notation and bool(re.search(r"[$@]|\\begin", prose))
        pattern = rf"{_PLAIN} | (?P<other>{_NO_PROSE}) | {_NOTATION}" if self._has_notation else _PLAIN
        self.masked = _compiled(pattern).sub(self._mask, prose.replace("\0", "\ufffd"))

    @property
    def formulas(self) -> list[Notation]:
        found = (kept for kept in self._kept if isinstance(kept, Notation) and kept.is_maths)
        return sorted(found, key=lambda formula: formula.line)

    def mask_words(self, words: str, line: int) -> str:
        """For a caption or a title, which is text and has no code."""
        if not self._has_notation:
            return words
        return _compiled(rf"(?P<tag>{JINJA_TAG}) | {_NOTATION}").sub(lambda found: self._mask(found, line), words)

    def parts(self, masked: str, kind: type[str] = Markdown) -> list[str | Notation]:
        pieces = _MASK.split(masked)
        return [self._kept[int(piece)] if index % 2 else kind(piece) for index, piece in enumerate(pieces)]

    def _mask(self, found: re.Match[str], first_line: int = 1) -> str:
        kind, typed = found.lastgroup, found[0]
        if kind == "code":
            return self._keep(Code(typed), typed)
        if kind == "tag":
            return re.sub(_STRING, _with_its_backslashes, typed) if self._has_notation and "\\" in typed else typed
        if kind in (None, "other") or _is_indented_code(found.string, found.start()):
            return _compiled(_PLAIN).sub(self._mask, typed)
        if kind == "escape":
            return self._keep(typed[1], typed)
        line = first_line + lines_before(found)
        is_quoted = _QUOTE.match(found.string, found.string.rfind("\n", 0, found.start()) + 1)
        return self._keep(
            Notation(kind == "maths", re.sub(r"\n[ >]*", "\n", typed) if is_quoted else typed, line), typed
        )

    def _keep(self, kept: str | Notation, typed: str) -> str:
        self._kept.append(kept)
        return f"\0{len(self._kept) - 1}" + "\n" * typed.count("\n") + "\1"


def _with_its_backslashes(string: re.Match[str]) -> str:
    """Jinja would read the `\\a` of "$\\alpha$" as a bell. Backslashes that were doubled for it stay as they are."""

    def doubled(found: re.Match[str]) -> str:
        return found[0] if found.lastgroup == "citation" else re.sub(r"\\\\?", r"\\\\", found[0])

    return _compiled(_NOTATION).sub(doubled, string[0])


def _is_indented_code(text: str, place: int) -> bool:
    """Indented after a blank line, and not as the rest of a list item, an admonition or a finding."""
    start = text.rfind("\n", 0, place) + 1
    if not text.startswith(("    ", "\t"), start):
        return False
    follows_a_blank = False
    for line in reversed(text[:start].splitlines()):
        if line.strip() and not line.startswith(("    ", "\t")):
            paragraph = text[: text.rfind(line, 0, start) + len(line)].rpartition("\n\n")[2]
            return follows_a_blank and not any(
                _OWNS_INDENTED_LINES.match(each.strip()) for each in paragraph.split("\n")
            )
        follows_a_blank = not line.strip()
    return True
