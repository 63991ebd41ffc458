"""Finds numbers that were typed into the prose and look like results, which would go stale unseen."""

import re
from collections.abc import Iterator

from jinja2 import nodes

from corpus_tools.errors import InputError

from ..model import formats
from ..model.snapshot import Snapshot
from .claims import Quoted

_NOT_PROSE = re.compile(
    r"""
      <!--.*?--> | <(?:script|style)\b.*?</(?:script|style)> | </?[a-zA-Z][^<>\n]*> | &\#?\w+;  # HTML
    | \]\([^)\n]*\) | (?:https?://|www\.|doi:|arXiv:[ ]?)\S+ | \b10\.\d{4,}/\S+ | \{[:. ][^}\n]*\}  # links, attributes
    | \x00\d+ | (?<=\n\n)[ ]{4,}(?![-*+]|\d+\.)(?=\S*[=(/_$])[^\n]*  # code
    | ^[ >]*(?:\#+[ ]+(?:\d+(?:\.\d+)*)|\d+(?:\.\d+)*[.)])(?=\s)  # list and section numbers
    | \b\d+(?:\.\d+){2,}\b | \b[0-2]?\d:[0-5]\d\b  # versions, times of day
    | \b(?:90|95|99)[ ]?%(?=[ -](?:CI|confidence|interval|bar|level|Wilson))  # a convention
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_NUMBER = re.compile(
    r"""
    (?<![\w.,/-])(?P<before>[$€£¥]|\b[nNpr][ ]?[=<>≈][ ]?)?(?P<sign>[-+−±][$€£¥]?)?
    (?P<digits>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)
    (?P<after>[ ]?%|[ ]?[x×](?![ ]?\d)(?!\w)|[kM]\b|:1\b|[ ](?:out[ ])?of[ ]\d[\d,]*
             |[ -](?:percent|per[ ]cent|percentage|points?|pp|times|fold|tokens|dollars|cents|USD|million|billion)\b)?
    (?![\w%]|\.\d|-[A-Za-z\d]*[A-Z\d])
    """,
    re.VERBOSE,
)
_NAMES_A_VERSION = re.compile(
    r"(?:\b(?:[A-Z][\w+-]*|[a-z]+[A-Z]\w*|version|release|section|figure|table|gpt|llama|claude|gemini|gemma|qwen|mistral"
    r"|python|tiktoken|torch|transformers|pandas|numpy|studypress)[ \n]|[=~<>]=[ ]?)$"
)
_ORDINARY_WORDS = {
    *("A", "About", "Accuracy", "Almost", "An", "Around", "At", "Average", "By", "Cost", "From", "Just", "Mean"),
    *("Median", "Nearly", "Only", "Over", "Roughly", "Score", "Some", "The", "To", "Under", "USD", "With"),
}


def typed_numbers(tree: nodes.Template, snapshot: Snapshot) -> Iterator[InputError]:
    names = {
        name for r in snapshot.results.values() for levels in r["levels"].values() for pair in levels for name in pair
    }
    # A level such as "Gemini 2.5 Flash" or "over 1,000 tokens" is a name, unless it is nothing but a number.
    names = {name for name in names if re.search(r"\d", name) and re.search(r"[^\W\d]{2}", name)}
    for line, prose in sorted(_typed_text(tree)):
        for name in sorted(names, key=len, reverse=True):
            prose = prose.replace(name, "_" * len(name))
        prose = _NOT_PROSE.sub(lambda found: re.sub(r"[^\n]", "_", found[0]), prose)
        for found in _NUMBER.finditer(prose):
            match = _matching_cell(found, snapshot)
            if _looks_like_a_result(found, prose, match is not None):
                cite = f'{{{{ cited("{found[0]}", "https://…") }}}}'
                own = f"It matches {{{{ {match} }}}}: write that" if match else "Compute it as a result"
                yield InputError(
                    f"{found[0]!r} looks like a result, but it is typed and will not follow the data",
                    place=f"line {line + prose.count(chr(10), 0, found.start())}",
                    fix=f"{own}. Mark a figure from elsewhere with {cite}, and put a setting in `code`.",
                )


def _typed_text(tree: nodes.Template) -> Iterator[tuple[int, str]]:
    """The prose, constants that are printed, findings' titles and captions, each with its first line."""
    shown: list[nodes.Node] = [child for output in tree.find_all(nodes.Output) for child in output.nodes]
    for call in tree.find_all(nodes.Call):
        name = call.node.name if isinstance(call.node, nodes.Name) else None
        shown += call.args[1:2] if name == "finding" else call.args if name == "headline" else []
        shown += [keyword.value for keyword in call.kwargs if keyword.key == "caption"]
    for node in (part for each in shown for part in (each.nodes if isinstance(each, nodes.Concat) else [each])):
        if isinstance(node, nodes.TemplateData):
            yield node.lineno, node.data
        elif isinstance(node, nodes.Const):
            yield node.lineno, str(node.value)


def _looks_like_a_result(found: re.Match[str], prose: str, matches_a_cell: bool) -> bool:
    digits = found["digits"]
    if found["after"] == "M" and not found["before"]:
        # "350M" alone is more often a model's size.
        return "." in digits or prose.startswith(" tokens", found.end())
    if found["before"] or found["after"] or "," in digits:
        return True
    if re.fullmatch(r"(19|20)\d\d", digits):
        return False
    if found["sign"] and (found["sign"] != "-" or "." in digits):
        return True
    previous = _NAMES_A_VERSION.search(prose[max(0, found.start() - 40) : found.start()])
    if previous and previous[0].strip() not in _ORDINARY_WORDS and not re.fullmatch(r"0?\.\d\d+", digits):
        return False
    return "." in digits or (matches_a_cell and len(digits) >= 3)


def _matching_cell(found: re.Match[str], snapshot: Snapshot) -> str | None:
    """Of the cells that would be written with these very digits: one in the same unit, pooled, and nearest."""
    digits = found["digits"].replace(",", "")
    typed, slack = float(digits), 0.5001 * 10 ** -len(digits.partition(".")[2])
    scale = {"k": 1e3, "M": 1e6}.get(found["after"], 1)
    candidates = []
    for name, result in snapshot.results.items():
        factor = formats.scale_of(result["metric"], result["quantity"]) / scale
        unit = formats.unit_of(result["metric"], result["quantity"])
        for cell in result["cells"]:
            if isinstance(estimate := cell["estimate"], int | float):
                distance = min(abs(abs(estimate) * each - typed) for each in (factor, 1 / scale))
                if distance <= slack and typed:
                    rank = (unit != (found["after"] or "").strip(), len(cell["at"]), distance)
                    candidates.append((rank, Quoted(name, result, cell).call))
    return min(candidates, key=lambda candidate: candidate[0])[1] if candidates else None
