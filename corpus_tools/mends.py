"""The corrections to how files are read, so that a number which one of them moved is not blamed on the data."""

from collections.abc import Collection
from typing import NamedTuple


class Mend(NamedTuple):
    number: int
    reader: str
    change: str


# A release stores `LATEST`, so numbers are never reused or reordered: add to the end.
MENDS = (
    Mend(1, "inspect", "A sample that a retry reused from an earlier log is counted once, where it was counted twice."),
    Mend(2, "inspect", "Tokens of attempts that `retry_on_error` repeated are counted, where they were left out."),
    Mend(3, "inspect", "A grader that is the evaluated model is in `other_tokens`, where it counted as the model."),
    Mend(4, "lm-eval", "A list of true and false gives a row for each, where its score was empty."),
    Mend(5, "promptfoo", "A result whose grader failed is an error with an empty score, where it scored 0."),
    Mend(6, "claude-code", "What a copied, forked or resumed session repeats of another file is counted once."),
    Mend(7, "claude-code", "Compaction, internal calls, thinking tokens and stated costs are no longer left out."),
    Mend(8, "codex", "What a forked, spawned or resumed session repeats of another file is counted once."),
    Mend(9, "usage", "An attempt by a model that Anthropic fell back from is counted, where it was left out."),
    Mend(10, "usage", "A response that is in two files is counted once, where it was counted twice."),
    Mend(11, "promptfoo", "A result that is in two files is counted once, where it was counted twice."),
    Mend(12, "inspect", "A score whose grader failed is empty, where it was 0."),
)
LATEST = MENDS[-1].number


def mends_since(had: int | None, readers: Collection[str | None]) -> list[Mend]:
    """The later mends that concern tables with these values of `reader`. `had` is the `LATEST` of a release, if any."""
    return [mend for mend in MENDS[had or 0 :] if mend.reader in readers]
