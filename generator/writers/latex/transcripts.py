"""A transcript as running text, which can break across pages. What a page folds away, paper cuts short."""

from collections.abc import Iterator

from ...document.transcript import Said, Transcript
from ...document.views import shows
from .text import Speller

_LONGEST, _LONGEST_FOLDED = 3000, 200


def transcript_text(spell: Speller, transcript: Transcript, view: str) -> str:
    lines = []
    for item in (item for item in transcript.items if shows(item.views, view)):
        lines += [rf"\studyitem{{{spell(item.title)}}}"] * bool(item.title)
        lines += (line for said in item.shared for line in _turn(spell, said))
        for run in (run for run in item.runs if shows(run.views, view)):
            scores = "; ".join(f"{spell(name)}: {spell.line(text)}" for name, text in run.scores)
            lines += [rf"\studyrun{{{spell(run.name)}}}{{{scores}}}"] * bool(run.name or scores)
            lines += (line for said in run.turns for line in _turn(spell, said))
    return "".join(f"{line}\n" for line in lines)


def _turn(spell: Speller, said: Said) -> Iterator[str]:
    text = " ".join(said.text.split()) if said.folded else said.text.strip()
    most = _LONGEST_FOLDED if said.folded else _LONGEST
    rest = f" … [{len(text) - most:,} more characters]" * (len(text) > most)
    lines = [_indented(spell, line) for line in (text[:most] + rest).expandtabs(4).splitlines() if line.strip()]
    yield rf"\{'studyaside' if said.folded else 'studyturn'}{{{spell(said.label)}}}{{%"
    yield "\\par\n".join(lines) + "}"


def _indented(spell: Speller, line: str) -> str:
    indent = min(len(line) - len(line.lstrip(" ")), 24)
    return rf"\hspace*{{{indent / 2:g}em}}" * bool(indent) + spell.breakable(line.strip())
