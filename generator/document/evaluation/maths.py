"""TeX between dollars, as MathML: browsers draw it and screen readers speak it, with no script."""

import re
from collections.abc import Collection, Sequence
from itertools import accumulate

from corpus_tools.errors import InputError

from ..text import Span
from ..verbatim import Notation

_ENVIRONMENT = re.compile(r"\\begin\{(?:equation|align|alignat|gather|multline)\*?\}")
_MOST_DEPTH = 50
_NOT_MATHS = r"A dollar that starts no maths is written \$."


def tex_of(formula: Notation) -> str:
    """What stands between its dollars. One that is labelled or tagged gets the environment that numbers it."""
    dollars = len(formula.typed) - len(formula.typed.lstrip("$"))
    tex = formula.typed[dollars : -dollars or None]
    is_numbered = dollars == 2 and re.search(r"\\(?:label|tag)\b", tex) and not _ENVIRONMENT.search(tex)
    return rf"\begin{{equation}}{tex}\end{{equation}}" if is_numbered else tex


def _is_displayed(formula: Notation) -> bool:
    return formula.typed.startswith(("$$", "\\"))


def typeset(formulas: Sequence[Notation], names: Collection[str]) -> dict[Notation, Span]:
    """All at once, so that equations are numbered down the page and share their macros. `names` are Jinja's."""
    from math_core import LatexError, LatexToMathML

    for formula in formulas:
        _refuse_misreading(formula, names)
    converter = LatexToMathML(fancy_error=False, global_group=True, allow_unreliable_rendering=True, id_prefix="eq-")
    try:
        converted = converter.convert_all([(tex_of(formula), _is_displayed(formula)) for formula in formulas])
    except LatexError as error:
        said = re.fullmatch(r"(?:input(\d+):)?(\d+): (.*)", str(error), re.DOTALL)
        formula = formulas[int(said[1] or 0) if said else 0]
        cause = said[3] if said else str(error)
        fix = r"Use \renewcommand." if "already defined" in cause else f"Correct the TeX. {_NOT_MATHS}"
        raise _fault(formula, f"this maths cannot be read: {cause}", fix, int(said[2]) if said else 0) from None
    spans = {}
    for formula, mathml in zip(formulas, converted, strict=True):
        if "(??)</a>" in mathml:
            raise _fault(formula, "no equation has the label that this refers to", r"Give one that \label{…}.")
        spans[formula] = Span("equation" if _is_displayed(formula) else "maths", tex_of(formula).strip(), mathml)
    return spans


def _refuse_misreading(formula: Notation, names: Collection[str]) -> None:
    """These are valid TeX, and would show something that the author never meant."""
    tex = tex_of(formula)
    if max(accumulate((c == "{") - (c == "}") for c in tex)) > _MOST_DEPTH:
        raise _fault(formula, "this maths is nested too deeply", f"Keep to {_MOST_DEPTH} levels of braces.")
    for call in re.finditer(r"\{\{[ (]*(\w+)[(.]", tex):
        if call[1] in names:
            fix = f"Close the maths before the number: $x =$ {{{{ {call[1]}(…) }}}}."
            raise _fault(formula, "Jinja is not evaluated inside maths", fix, call.start())
    if percent := re.search(r"\d%" if "\n" in tex and _is_displayed(formula) else r"(?<!\\)%", tex):
        cause = "in TeX, % hides the rest of its line"
        raise _fault(formula, cause, rf"Write \% for a percent sign. {_NOT_MATHS}", percent.start())


def _fault(formula: Notation, cause: str, fix: str, offset: int = 0) -> InputError:
    line = formula.line + tex_of(formula).count("\n", 0, offset)
    return InputError(cause, place=f"line {line}", found=" ".join(formula.typed.split())[:200], fix=fix)
