"""Runs page.md against a study's results."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from jinja2 import TemplateError, TemplateSyntaxError, UndefinedError
from jinja2.exceptions import SecurityError

from corpus_tools.errors import InputError, Warn, suggest
from corpus_tools.text import plain_lines

from ..document.cells import PageResult, PageTable
from ..model.snapshot import Finding, Snapshot
from .annotations import annotate
from .context import PageContext
from .functions import Citation, PageFunctions, WrittenFinding
from .links import one_level_down
from .sandbox import PageEnvironment
from .typed_numbers import typed_numbers
from .verbatim import Verbatim


@dataclass(frozen=True)
class Prose:
    body: str
    """Markdown, with the numbered findings in their places."""
    suggestive: str
    """The findings that moved to their own section."""
    findings: list[WrittenFinding]
    citations: list[Citation]
    warnings: list[InputError]


def write_prose(page: PageContext, file: Path, *, permanent: bool = False) -> Prose:
    snapshot = page.snapshot
    verbatim = Verbatim(plain_lines(snapshot.prose))
    if re.match(r"---\n[\w-]+:.*\n(?:.*\n)*?---(?:\n|$)", verbatim.hidden):
        fix = "Take it out: the title, authors and description go in study.yml."
        raise InputError("a page has no front matter", file=file, place="line 1", fix=fix)
    functions = PageFunctions(page)
    names = {name: PageTable(name) for name in snapshot.tables} | functions.by_name()
    names |= {name: PageResult(page, name) for name in snapshot.results}
    environment = PageEnvironment()
    with _as_bad_input(file, list(names)):
        tree = environment.parse_page(verbatim.hidden)
        warnings = [warning.at(file) for warning in typed_numbers(tree, snapshot)]
        body = environment.compile_page(tree).render(names)

        def finished(markdown: str) -> str:
            markdown = one_level_down(markdown) if permanent else markdown
            return verbatim.restore(functions.with_exhibits(annotate(markdown, page)))

        return Prose(
            finished(body), finished(functions.suggestive()), functions.findings, functions.citations, warnings
        )


def review_prose(snapshot: Snapshot, file: Path, warn: Warn) -> tuple[list[Finding], set[str]]:
    """Checks the prose, and gives its findings and the tables that it shows."""
    page = PageContext(snapshot)
    prose = write_prose(page, file)
    for warning in prose.warnings:
        if snapshot.about["strict"]:
            raise warning
        warn(warning)
    return [written.finding for written in prose.findings], page.shown_tables


@contextmanager
def _as_bad_input(file: Path, names: list[str]) -> Iterator[None]:
    try:
        yield
    except TemplateSyntaxError as error:
        cause = f"the Jinja is not valid: {error.message}"
        fix = "Close every `{{ }}` and `{% call %}`. Braces that should show as they are go in `code`."
        raise InputError(cause, file=file, place=f"line {error.lineno}", fix=fix) from None
    except (InputError, TemplateError, ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        fault = error if isinstance(error, InputError) else _explained(error, names)
        raise fault.at(file, f"line {lines[-1]}" if lines and not fault.place else None) from None


def _explained(error: Exception, names: list[str]) -> InputError:
    if isinstance(error, UndefinedError) and (unknown := re.fullmatch(r"'(\w+)' is undefined", str(error))):
        return InputError(f"there is no result called {unknown[1]!r}", fix=suggest(unknown[1], names))
    if isinstance(error, SecurityError):
        return InputError(f"a page may not do this: {error}", fix="Use only results, their cells and plain values.")
    if isinstance(error, RecursionError):
        return InputError("this is nested too deeply, or calls itself without end", fix="Simplify it.")
    said = re.sub(r"(studypress\.[\w.]+\.)|(PageFunctions\.)", "", str(error))
    return InputError(f"this cannot be worked out: {said}", fix="Check the names, the brackets and the arguments.")
