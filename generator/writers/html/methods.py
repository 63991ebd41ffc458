"""The section "How the statistics work", put together from what each result says of itself."""

from collections.abc import Iterable

from markupsafe import Markup

from ...model import formats
from ...model.formats import joined
from ...model.result import Result
from ...model.snapshot import Snapshot
from ...results.obstacles import lost_sentence
from .inline import evidence_badges
from .templates import Render


def methods_section(render: Render, snapshot: Snapshot) -> Markup:
    topics: dict[str, dict[str, list[str]]] = {}
    for name, result in snapshot.results.items():
        for explanation in result["explanations"]:
            topics.setdefault(explanation["topic"], {}).setdefault(explanation["text"], []).append(name)
    rows = [_row(name, result) for name, result in snapshot.results.items()]
    return render("pages/methods.html", topics=topics, rows=rows)


def _row(name: str, result: Result) -> dict[str, object]:
    sizes = [cell["n"] for cell in result["cells"] if cell["n"] is not None]
    return {
        "name": name,
        "result": result,
        "badges": evidence_badges(result["evidence"]),
        "sample": formats.sample_text(sizes, result["n_counts"]) if sizes else "",
        "df": _span(cell["df"] for cell in result["cells"]),
        "pair": joined(result["settings"].get("pair", ())),
        "lost": lost_sentence(result),
        "by": joined(result["by"]),
        "margin": formats.margin_text(result) if result["margin"] else "",
    }


def _span(values: Iterable[float | None]) -> str:
    known = sorted(value for value in values if value is not None)
    return " to ".join(dict.fromkeys(formats.plain_number(value) for value in known[:1] + known[-1:]))
