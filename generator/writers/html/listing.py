"""The list of studies, for the index and the front page."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from ...model.edition import Edition
from ...model.snapshot import Finding
from ...releases.history import retraction
from .inline import evidence_badges
from .templates import Render


@dataclass(frozen=True)
class Card:
    edition: Edition
    headline: Finding | None
    badges: Markup
    synthetic: bool
    retracted: bool
    corrections: int


def _card(edition: Edition) -> Card:
    snapshot = edition.snapshot
    numbered = [finding for finding in snapshot.findings if finding["label"] != "suggestive"]
    evidence = snapshot.evidence
    return Card(
        edition,
        headline=next(iter(numbered or snapshot.findings), None),
        badges=evidence_badges(evidence),
        synthetic="synthetic" in evidence and "measured" not in evidence,
        retracted=retraction(edition.history) is not None,
        corrections=sum(release.kind == "correction" for release in edition.history),
    )


def listing(render: Render, editions: Sequence[Edition], to_index: str) -> Markup:
    """Newest first, after the drafts, and real data before synthetic."""
    ordered = sorted(editions, key=lambda edition: edition.newest.date if edition.newest else "9999", reverse=True)
    cards = [_card(edition) for edition in ordered]
    real, synthetic = ([card for card in cards if card.synthetic is wanted] for wanted in (False, True))
    return render("site/listing.html", real=real, synthetic=synthetic, to_index=to_index)
