"""A review as Markdown that fits in one comment, and in which text from the data stays text."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from corpus_tools.text import plain_lines

from ..model.folder import PAGE_FILE, STUDY_FILE
from ..model.formats import counted
from .attested import attestation_lines
from .change_text import SOURCES, Row, Topic, contradictions, cut_short, printable, shared_start, summary, topics
from .changes import Changes
from .check import why_unexplained
from .history import KIND_NAMES, withdrawn_names
from .review import StudyReview

MOST_BYTES = 60_000
"""A comment holds 65,536 characters, and the workflow adds a few."""

_ROWS_TO_TRY = (200, 60, 25, 10, 3, 1)
_OPEN_ROWS = 15
_MOST_CHARACTERS = 600
_MOST_COMPARED_BYTES = 20_000_000
_HARMLESS = re.compile(r"(?:[^\W_]|[ ,()%+−±=×'’…-]|(?<=[^\W_])_(?=[^\W_])|[.:;](?= |$)|(?<=\d)\.(?=\d))*")


def inert(value: str) -> str:
    """GitHub finds mentions, issue numbers and links even in escaped text, but never in code."""
    value = " ".join(printable(value).split())
    value = value if len(value) <= _MOST_CHARACTERS else value[:_MOST_CHARACTERS] + "…"
    if _HARMLESS.fullmatch(value) and not re.search(r"(?i)\bgh-\d", value):
        return value
    if not re.search(r"[`|\\<]", value):
        return f"`{value}`"
    return "<code>" + re.sub(r"[!-/:-@\[-`{-~]", lambda found: f"&#{ord(found[0])};", value) + "</code>"


def review_markdown(reviews: Sequence[StudyReview], ref: str) -> str:
    if not reviews:
        return f"No study has changed since {inert(ref)}."
    head = f"## {counted(len(reviews), 'study', 'studies')} changed since {inert(ref)}"
    for most in _ROWS_TO_TRY:
        blocks = [head, *(block for review in reviews for block in _study(review, most))]
        if len((markdown := "\n\n".join(blocks)).encode()) <= MOST_BYTES:
            return markdown
    lines, room = [], MOST_BYTES - 2000
    for review in reviews:
        if (room := room - len((line := f"- {inert(review.slug)}: {_in_brief(review)}\n").encode())) > 0:
            lines.append(line)
    more = f"- and {len(reviews) - len(lines):,} more\n" if len(lines) < len(reviews) else ""
    advice = "This is too much for one comment. For one study in full, run `studypress review SLUG --base REF`."
    return f"{head}\n\n{advice}\n\n{''.join(lines)}{more}".rstrip()


def _in_brief(review: StudyReview) -> str:
    phrases = {
        "**the data contradict a claim**": review.snapshot and contradictions(review.snapshot),
        "**a release was tampered with**": review.faults,
        "**cannot be computed**": review.error,
        "**retracted**": any(release.kind == "retraction" for release in review.releases),
        "data withdrawn": review.withdrawals,
        summary(review.changes) if review.changes else "": review.changes,
    }
    return ", ".join(phrase for phrase, applies in phrases.items() if applies) or "changed"


def _study(review: StudyReview, most: int) -> Iterator[str]:
    snapshot, changes = review.snapshot, review.changes
    yield f"### {inert(review.slug)}" + (f": {inert(snapshot.about['title'])}" if snapshot else "")
    if snapshot and (against := contradictions(snapshot)):
        yield "#### Claims that the data contradict"
        items = [
            f"Finding {inert(finding['id'])} ({inert(finding['title'])}) claims {inert(claim['text'])}. "
            f"But {inert(claim['reason'])}"
            for finding, claim in against
        ]
        yield _bullets(items, max(most, 10))
        yield "The study cannot be built or released until each is rewritten or taken out."
    if review.faults:
        yield "#### A published release never changes"
        yield _bullets([f"Fault: {inert(fault)}" for fault in review.faults], max(most, 10))
    if review.error:
        yield "#### This study cannot be computed"
        yield _fenced("text", str(review.error).splitlines(), 20)
    if status := list(_status(review)):
        yield _bullets(status, max(most, 10))
    if changes:
        for topic in topics(changes, most):
            yield from _table(_with_lines_changed(topic, review) if topic.title == SOURCES else topic)
        yield from _text_changes(changes, most)


def _status(review: StudyReview) -> Iterator[str]:
    changes = review.changes
    yield from review.notes
    if review.is_new and review.snapshot:
        private = sum(not source["public"] for source in review.snapshot.sources)
        public = counted(len(review.snapshot.sources) - private, "public source")
        results = counted(len(review.snapshot.results), "result")
        yield f"**A new study**, with {results}, {public} and {private or 'none'} private."
    elif changes:
        yield f"**Since {review.base_version or 'the draft on the base'}:** {summary(changes)}."
    if changes and changes.is_unexplained:
        yield f"**The same data now give another result.** {inert(' '.join(why_unexplained(changes)))}"
    for release in review.releases:
        reason = f" The reason given: {inert(release.reason)}" if release.reason else ""
        yield f"**{KIND_NAMES[release.kind]}, released as {release.version}.**{reason}"
    for withdrawal in review.withdrawals:
        what, versions = inert(withdrawn_names(withdrawal)), ", ".join(withdrawal.versions)
        yield f"**Data withdrawn** from {versions}: {what}. The reason given: {inert(withdrawal.reason)}"
    if review.due:
        command = f'`studypress release {review.slug} --reason "…"`'
        yield f"**Not released yet.** The check fails until {command}, which would make {review.due}."
    elif review.snapshot and not review.newest and not review.faults:
        yield "It is a draft, so it will not be deployed."
    if review.snapshot and review.newest:
        yield from map(inert, attestation_lines(review.snapshot, review.newest.version))


def _bullets(items: Sequence[str], most: int) -> str:
    return "\n".join(f"- {item}" for item in cut_short(items, most))


def _table(topic: Topic) -> Iterator[str]:
    def rows(some: Sequence[Row]) -> str:
        return "\n".join(
            ["| What | Before | After |", "|---|---|---|", *(f"| {' | '.join(map(inert, r))} |" for r in some)]
        )

    yield f"#### {topic.title} ({topic.total:,})"
    yield rows(topic.rows[:_OPEN_ROWS])
    if rest := topic.rows[_OPEN_ROWS:]:
        yield f"<details><summary>{len(rest):,} more</summary>\n\n{rows(rest)}\n\n</details>"
    if topic.left_out:
        yield f"And {topic.left_out:,} more, left out to fit in a comment."


def _with_lines_changed(topic: Topic, review: StudyReview) -> Topic:
    """A fingerprint says that a file changed, and this says how much."""
    assert review.snapshot
    public = {source["path"] for source in review.snapshot.sources if source["public"]}
    rows = []
    for row in topic.rows:
        old = review.stored_sources.get(row.subject) if row.subject in public else None
        rows.append(row._replace(after=row.after + _lines_changed(old, review.folder / row.subject)) if old else row)
    return topic._replace(rows=rows)


def _lines_changed(old: Path, new: Path) -> str:
    if max(old.stat().st_size, new.stat().st_size) > _MOST_COMPARED_BYTES:
        return ""
    before, after = old.read_bytes(), new.read_bytes()
    if b"\0" in before or b"\0" in after:
        return ""
    if before.splitlines() == after.splitlines():
        return "; only line endings differ"
    lines = Counter(after.splitlines())
    lines.subtract(before.splitlines())
    return f"; {counted((+lines).total(), 'line')} added, {(-lines).total():,} removed"


def _text_changes(changes: Changes, most: int) -> Iterator[str]:
    before, after = changes.before, changes.after
    for title, old, new in (
        (f"The study file ({STUDY_FILE})", before.study_file, after.study_file),
        (f"Prose ({PAGE_FILE})", before.prose, after.prose),
    ):
        if old != new:
            yield f"#### {title}"
            lines = _diff(old, new)
            yield _fenced("diff", lines, 4 * most) if lines else "Only its line endings changed."


@lru_cache(maxsize=128)
def _diff(old: str, new: str) -> list[str]:
    before, after = plain_lines(old).splitlines(), plain_lines(new).splitlines()
    lines = list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]
    # A paragraph on one long line is shown from just before the place where it differs.
    for index, (removed, added) in enumerate(pairwise(lines.copy())):
        if (removed[0], added[0]) == ("-", "+"):
            start = shared_start(removed[1:], added[1:]) - 100
            if start > _MOST_CHARACTERS // 2:
                lines[index : index + 2] = [f"-…{removed[start:]}", f"+…{added[start:]}"]
    return lines


def _fenced(language: str, lines: Sequence[str], most: int) -> str:
    shown = [
        printable(line[:_MOST_CHARACTERS]) + ("…" if len(line) > _MOST_CHARACTERS else "") for line in lines[:most]
    ]
    body = "\n".join(shown + ([f"… and {counted(len(lines) - most, 'more line')}"] if len(lines) > most else []))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}"
