"""Evaluates page.md against a study's results, into a document."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jinja2 import TemplateError, TemplateSyntaxError, UndefinedError
from jinja2.exceptions import SecurityError

from corpus_tools.errors import InputError, suggest
from corpus_tools.text import plain_lines

from ..model.snapshot import Snapshot
from .cells import PageResult, PageTable
from .functions import PageFunctions
from .prose import together
from .sandbox import PageEnvironment
from .tree import Document
from .typed_numbers import typed_numbers
from .verbatim import Verbatim


def evaluate(snapshot: Snapshot, file: Path) -> Document:
    """`file` is where the snapshot's prose comes from, for messages."""
    verbatim = Verbatim(plain_lines(snapshot.prose))
    if re.match(r"---\n[\w-]+:.*\n(?:.*\n)*?---(?:\n|$)", verbatim.masked):
        fix = "Take it out: the title, authors and description go in study.yml."
        raise InputError("a page has no front matter", file=file, place="line 1", fix=fix)
    page, environment = Document(snapshot), PageEnvironment()
    functions = PageFunctions(page)
    names = {name: PageTable(name) for name in snapshot.tables} | functions.by_name()
    names |= {name: PageResult(page, name) for name in snapshot.results}
    with _as_bad_input(file, list(names)):
        tree = environment.parse_page(verbatim.masked)
        page.warnings = list(typed_numbers(tree, snapshot))
        functions.finish(together([environment.compile_page(tree, verbatim).render(names)]))
    return page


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
