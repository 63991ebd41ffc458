"""Most of a study's page is finished HTML. Markdown would parse all of it twice, and search once more, to no effect."""

import html
import re
from collections.abc import Iterator

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor

_BLOCK = re.compile(r'^<(figure|div|details) class="sp-[^<>]*>', re.MULTILINE)
_UNSEARCHED = re.compile(r'^<(figure) class="sp-[^<>]* data-search-exclude>', re.MULTILINE)
_NOT_FINISHED = re.compile(r"<[^<>]*\smarkdown\b")
_HOLE = re.compile("\x02sp-hole:([0-9]+)\x03")  # Markdown takes these two characters out of its input.
_ID = re.compile(r' id="([^"]*)"')


def _pieces(text: str, opening: re.Pattern[str]) -> Iterator[str]:
    """In turn, what is outside such elements and what is inside one."""
    start = 0
    while block := opening.search(text, start):
        depth = 1
        for tag in re.compile(rf"<(/?){block[1]}\b").finditer(text, block.end()):
            if not (depth := depth + (-1 if tag[1] else 1)):
                break
        if depth:
            break
        yield text[start : block.end()]
        yield text[block.end() : (start := tag.start())]
    yield text[start:]


def without_figures(content: str) -> str:
    return "".join(list(_pieces(content, _UNSEARCHED))[::2])


class RawBlocks(Extension):  # type: ignore[misc]
    """Leaves Markdown each block's own tags, so that it places the block as it would have."""

    insides: list[str]

    def extendMarkdown(self, md: Markdown) -> None:
        self.insides = []
        # Before anything looks for HTML, but after fenced code is put aside, if there is any.
        md.preprocessors.register(_Hollow(self.insides, unless=("```", "~~~")), "sp-hollow-early", 26)
        md.preprocessors.register(_Hollow(self.insides), "sp-hollow", 22)
        md.postprocessors.register(_Fill(self.insides), "sp-fill", 0)

    def ids(self) -> set[str]:
        return {html.unescape(name) for inside in self.insides for name in _ID.findall(inside)}


class _Hollow(Preprocessor):  # type: ignore[misc]
    def __init__(self, insides: list[str], unless: tuple[str, ...] = ()) -> None:
        self._insides, self._unless = insides, unless

    def run(self, lines: list[str]) -> list[str]:
        text = "\n".join(lines)
        if self._insides or any(mark in text for mark in self._unless):
            return lines
        pieces = list(_pieces(text, _BLOCK))
        for index in range(1, len(pieces), 2):
            whole = pieces[index - 1].rpartition("<")[2] + pieces[index]
            if "\x02" not in whole and not ("markdown" in whole and _NOT_FINISHED.search("<" + whole)):
                self._insides.append(pieces[index])
                pieces[index] = f"\x02sp-hole:{len(self._insides) - 1}\x03"
        return "".join(pieces).split("\n")


class _Fill(Postprocessor):  # type: ignore[misc]
    def __init__(self, insides: list[str]) -> None:
        self._insides = insides

    def run(self, text: str) -> str:
        return _HOLE.sub(lambda hole: self._insides[int(hole[1])], text)
