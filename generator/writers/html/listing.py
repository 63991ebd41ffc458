"""The list of studies, for the index and the front page."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypedDict

from markupsafe import Markup

from ...document import wording
from ...document.claims import Quoted
from ...model.edition import Edition
from ...model.snapshot import Finding, Snapshot
from .inline import evidence_badges
from .templates import Render

FROM_THE_INDEX, FROM_THE_FRONT = "./", "studies/"


@dataclass(frozen=True)
class Card:
    edition: Edition
    headline: Finding | None
    qualifiers: list[str]
    badges: Markup
    synthetic: bool
    retracted: bool
    corrections: int


def _qualifiers(snapshot: Snapshot, finding: Finding) -> list[str]:
    claimed = " ".join(claim["text"] for claim in finding["claims"])
    named = ((name, result) for name, result in snapshot.results.items() if f"{name}(" in claimed)
    cells = ((Quoted(name, result, cell).call, result, cell) for name, result in named for cell in result["cells"])
    return wording.qualifiers(finding, (each for each in cells if re.search(rf"(?<!\w){re.escape(each[0])}", claimed)))


def _card(edition: Edition) -> Card:
    snapshot = edition.snapshot
    numbered = [finding for finding in snapshot.findings if finding["label"] not in ("suggestive", "contradicted")]
    evidence, headline = snapshot.evidence, next(iter(numbered or snapshot.findings), None)
    return Card(
        edition,
        headline=headline,
        qualifiers=_qualifiers(snapshot, headline) if headline else [],
        badges=evidence_badges(evidence),
        synthetic="synthetic" in evidence and "measured" not in evidence,
        retracted=edition.is_retracted,
        corrections=sum(release.kind == "correction" for release in edition.history),
    )


class CardFacts(TypedDict):
    date: str
    synthetic: bool
    html: dict[str, str]
    """By the way from the list to studies/."""


def card_facts(render: Render, edition: Edition) -> CardFacts:
    card = _card(edition)
    html = {way: str(render("site/card.html", card=card, to_index=way)) for way in (FROM_THE_INDEX, FROM_THE_FRONT)}
    return CardFacts(date=edition.newest.date if edition.newest else "9999", synthetic=card.synthetic, html=html)


class WrittenCard:
    """A `Card` that reads its study only if a site's own template asks for more than was written."""

    def __init__(self, facts: CardFacts, edition: Callable[[], Edition]) -> None:
        self.date, self.synthetic, self.html = facts["date"], facts["synthetic"], facts["html"]
        self._card = cache(lambda: _card(edition()))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._card(), name)


def listing(render: Render, cards: Sequence[WrittenCard], to_index: str) -> Markup:
    """Newest first, after the drafts, and real data before synthetic."""
    cards = sorted(cards, key=lambda card: card.date, reverse=True)
    real, synthetic = ([card for card in cards if card.synthetic is wanted] for wanted in (False, True))
    return render("site/listing.html", real=real, synthetic=synthetic, to_index=to_index)
