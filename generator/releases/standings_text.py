"""The words for what changed in a ranking. A row is its subject, what it was, and what it is."""

from collections.abc import Iterator

from ..model import formats
from ..model.formats import joined
from ..model.result import Cell, Result
from ..model.snapshot import Claim
from ..results.rankings import Ranking, rank_range
from .changes import CellChange, Changes
from .standings import Standings, result_of

_MOST_NAMED = 3
_STATUSES = {"supported": "supported", "short": "short of the bar", "contradicted": "contradicted"}

Said = tuple[str, str, str]


def subject_of(changes: Changes, change: CellChange) -> str:
    name = formats.result_name(change.result, (changes.after if change.after else changes.before).results)
    return f"{name} ({formats.at_text(result_of(changes, change), change.at)})"


def _rank_text(cell: Cell) -> str:
    if "rank" not in cell:
        return "no rank"
    return f"rank {cell['rank']}" + f" (could be {rank_range(cell)})" * (cell["rank_low"] != cell["rank_high"])


def rank_row(changes: Changes, change: CellChange) -> Said:
    """Of one who joined or left, with its score."""
    old, new = change.before, change.after
    if old and new:
        return subject_of(changes, change), _rank_text(old), _rank_text(new)
    cell = old or new
    assert cell
    said = f"{_rank_text(cell)}, with {formats.estimate_text(result_of(changes, change), cell)}"
    return subject_of(changes, change), said if old else "not ranked", said if new else "left"


def _pair_text(result: Result, pair: Cell) -> str:
    size = formats.estimate_text(Ranking(result).differences, pair)
    outcome = pair["verdict"] if pair["label"] == "established" else "not told apart"
    return f"{outcome}: {size}" + f", adjusted {formats.p_equals(pair.get('p_adjusted'))}" * (pair["p"] is not None)


def flipped_pair_row(changes: Changes, change: CellChange) -> Said:
    assert change.before and change.after
    then, now = (side.results[change.result] for side in (changes.before, changes.after))
    return subject_of(changes, change), _pair_text(then, change.before), _pair_text(now, change.after)


def claim_row(claims: tuple[Claim, Claim]) -> Said:
    old, new = claims
    return new.get("says", new["text"]), _STATUSES[old["status"]], f"{_STATUSES[new['status']]}. {new['reason']}"


def headlines(changes: Changes, news: Standings) -> Iterator[str]:
    """For the start of a summary: "elm joined", "3 ranks moved"."""
    for cells, verb in ((news.joined, "joined"), (news.left, "left")):
        results = [(result_of(changes, change), change.at) for change in cells]
        names = list(dict.fromkeys(formats.level_name(r, r["compare"], at[r["compare"]]) for r, at in results))
        if len(names) > _MOST_NAMED:
            names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1:,} others"]
        if names:
            yield f"{joined(names)} {verb}"
    for items, noun, verb in (
        (news.ranks, "rank", "moved"),
        (news.claims, "claim", "came out otherwise"),
        (news.flipped_pairs, "pair", "flipped"),
        (news.moved_pairs, "pair", "changed"),
    ):
        if items:
            yield f"{formats.counted(len(items), noun)} {verb}"
