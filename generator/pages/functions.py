"""What page.md can call: `finding`, `figure`, `table`, `headline` and `cited`."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup

from corpus_tools.errors import InputError, suggest

from .. import exhibits
from ..document import wording
from ..document.cells import PageResult, PageTable
from ..document.claims import Assertion, Quoted, judged
from ..document.readings import Reading
from ..model.snapshot import Finding
from .annotations import annotate, evidence_badges, only_markers, without_markers
from .context import PageContext
from .markup import render, text

SECTION_IDS = ("findings", "suggestive", "statistics", "data", "sources", "reproduce", "corrections", "cite")
_EXHIBIT = re.compile("[ ]*\ue002exhibit (\\d+)\ue003[ ]*")


class Citation(NamedTuple):
    figure: str
    source: str
    title: str | None

    @property
    def is_link(self) -> bool:
        return self.source.startswith(("https://", "http://"))


@dataclass
class WrittenFinding:
    finding: Finding
    number: int | None
    """None for a suggestive one."""
    has_cautions: bool
    markdown: str = ""


class PageFunctions:
    def __init__(self, page: PageContext) -> None:
        self._page = page
        self._exhibits: list[tuple[int, Callable[[], Markup]]] = []
        self._inside_a_finding = False
        self.findings: list[WrittenFinding] = []
        self.citations: list[Citation] = []

    def by_name(self) -> dict[str, Any]:
        return {call.__name__: call for call in (self.finding, self.figure, self.table, self.headline, self.cited)}

    def finding(
        self, finding_id: str, title: str, *claims: object, caller: Callable[[], str] = str, _line: int = 1
    ) -> Markup:
        self._check_finding(finding_id, title, claims)
        assertions = [claim for claim in claims if isinstance(claim, Assertion)]
        plain_title = Markup(without_markers(title)).striptags() if isinstance(title, Markup) else title
        finding = judged(finding_id, plain_title, assertions, _line, self._page.snapshot.format)
        cells = list({quoted.call: quoted for assertion in assertions for quoted in assertion._cells}.values())
        number = None if finding["label"] == "suggestive" else 1 + sum(bool(other.number) for other in self.findings)
        evidence = list(dict.fromkeys(kind for quoted in cells for kind in quoted.result["evidence"]))
        written = WrittenFinding(finding, number, any(quoted.cell.get("cautions") for quoted in cells))
        self.findings.append(written)

        self._inside_a_finding = True
        body = textwrap.dedent(str(caller())).strip("\n")
        self._inside_a_finding = False
        written.markdown = render(
            "pages/finding.md.jinja",
            finding=finding,
            number=number,
            body=Markup(body),
            badges=evidence_badges(evidence),
            caveats=_caveats(cells),
            wider=_at_the_wider_margin(assertions),
            changed_later=finding_id in self._page.changed_findings,
        )
        return Markup(f"\n\n{written.markdown if number else ''}\n\n")

    def _check_finding(self, finding_id: object, title: object, claims: tuple[object, ...]) -> None:
        if not isinstance(finding_id, str) or not re.fullmatch(r"[^\W_][\w-]*", finding_id):
            raise InputError("a finding starts with its id", fix='Use letters, digits and hyphens: "costs-less".')
        if finding_id in SECTION_IDS or any(other.finding["id"] == finding_id for other in self.findings):
            raise InputError(f"the id {finding_id!r} is already used on this page", fix="Give this finding another.")
        if self._inside_a_finding:
            raise InputError("this finding is inside another", fix="Close the one before with {% endcall %}.")
        example = 'finding("costs-less", "It costs less", cost(arm="B").is_lower)'
        if not isinstance(title, str) or not title.strip() or not claims:
            raise InputError("a finding needs an id, a title and at least one claim", fix=f"Write {example}.")
        for claim in claims:
            if not isinstance(claim, Assertion):
                fix = "Use a cell's `.is_higher`, `.is_lower` or `.is_equivalent`, or compare its `.estimate`."
                raise InputError(
                    f"the finding {finding_id!r} is given something that is no claim about a cell", fix=fix
                )

    def suggestive(self) -> str:
        return "\n\n".join(written.markdown for written in self.findings if not written.number)

    def figure(self, *results: object, _line: int = 1, **options: Any) -> Markup:
        return self._later(_line, partial(exhibits.figure, self._page, self._names(results)), options)

    def table(self, *shown: object, _line: int = 1, **options: Any) -> Markup:
        name = shown[0]._name if shown and isinstance(shown[0], PageTable) else shown[0] if shown else None
        if len(shown) == 1 and isinstance(name, str) and name in self._page.snapshot.tables:
            return self._later(_line, partial(exhibits.data_table, self._page, name), options)
        return self._later(_line, partial(exhibits.table, self._page, self._names(shown)), options)

    def _names(self, given: tuple[object, ...]) -> list[str]:
        results = self._page.snapshot.results
        items = [item for each in given for item in (each if isinstance(each, list) else [each])]
        if not items or any(isinstance(item, Reading) for item in items):
            raise InputError("this takes a result's name, not a cell", fix='Write, say, figure(cost, model="B").')
        names = [item._name if isinstance(item, PageResult) else str(item) for item in items]
        for name in names:
            if name not in results:
                raise InputError(f"there is no result called {name!r}", fix=suggest(name, results))
        return names

    def _later(self, line: int, make: Callable[..., Markup], options: dict[str, Any]) -> Markup:
        """Exhibits are made once suggestive findings have moved, so that they are numbered in reading order."""
        if isinstance(caption := options.get("caption"), Markup):
            options["caption"] = Markup(annotate(caption, self._page))
        self._exhibits.append((line, partial(make, **options)))
        return Markup(f"\ue002exhibit {len(self._exhibits) - 1}\ue003")

    def with_exhibits(self, markdown: str) -> str:
        def made(marker: re.Match[str]) -> str:
            line, make = self._exhibits[int(marker[1])]
            try:
                return f"\n\n{make()}\n\n"
            except InputError as error:
                error.place = error.place or f"line {line}"
                raise

        return _EXHIBIT.sub(made, markdown)

    def headline(self, *figures_and_words: object) -> Markup:
        figures, words = figures_and_words[::2], figures_and_words[1::2]
        if not figures or len(figures) != len(words) or not all(isinstance(f, Reading | Markup) for f in figures):
            fix = 'Write headline(saving(arm="B"), "tokens sent", runs(), "runs").'
            raise InputError("`headline` takes a number and its words, once or several times", fix=fix)
        # Badges and notes follow the words, so that they do not part a number from what it is.
        tiles = [
            (Markup(without_markers(number)), Markup(annotate(str(text(said)) + only_markers(number), self._page)))
            for number, said in zip((str(Markup(figure)) for figure in figures), words, strict=True)
        ]
        return self._later(0, partial(render, "pages/headline.html", tiles=tiles), {})

    def cited(self, figure: object, source: object, title: str | None = None) -> Markup:
        if not isinstance(figure, str | int | float) or not isinstance(source, str) or not source.strip():
            raise InputError("`cited` takes a figure and its source", fix='Write cited("255:1", "https://…").')
        citation = Citation(str(figure), source.strip(), title)
        if citation not in self.citations:
            self.citations.append(citation)
        number = self.citations.index(citation) + 1
        link = f'<a href="#source-{number}" aria-label="Source {number}">&#91;{number}&#93;</a>'
        return Markup(f'<span class="sp-cited">{text(citation.figure)}<sup>{link}</sup></span>')


def _caveats(cells: list[Quoted]) -> list[tuple[str, str]]:
    return [(q.described(), " ".join(said)) for q in cells if (said := wording.caveats(q.result, q.cell))]


def _at_the_wider_margin(assertions: list[Assertion]) -> list[tuple[str, str]]:
    cells = [
        quoted for claim in assertions if claim._claim["text"].endswith(".is_equivalent") for quoted in claim._cells
    ]
    return [(q.described(), said) for q in cells if (said := wording.wider_margin_sentence(q.result, q.cell))]
