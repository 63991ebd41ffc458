"""Keeps text from the data as text, in HTML that passes through Markdown, and renders the package's templates."""

import json
import re
import traceback
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from jinja2 import BytecodeCache, FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from corpus_tools.errors import InputError

from ..model import formats

TEMPLATES = Path(str(files("studypress.templates")))
OVERRIDES = Path("overrides")

# Everything that HTML, Markdown or one of its common extensions could act on, at the start of a line too.
_ACTIVE = re.compile(r"""[&<>"'`*_\[\]{}|\\#~^$\ue000-\ue003]|^[-+=:!?/]|(?<=\d)[.)](?= )|(?<=[-+=:/])[-+=/]|:(?=\S)""")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\u2028\u2029]+")


def text(value: object) -> Markup:
    """The value as inert text on one line, safe in Markdown, in HTML and in a quoted attribute."""
    if isinstance(value, Markup):
        return value
    return Markup(_ACTIVE.sub(lambda found: f"&#{ord(found[0])};", _CONTROL.sub(" ", str(value))))


def script_json(value: Any) -> Markup:
    """JSON that cannot end the <script> element that holds it."""
    dumped = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return Markup(dumped.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026"))


@cache
def _environment(overrides: Path) -> SandboxedEnvironment:
    # Sandboxed, because a site's overrides arrive in strangers' pull requests too.
    environment = SandboxedEnvironment(
        loader=FileSystemLoader([overrides, TEMPLATES]),
        undefined=StrictUndefined,
        autoescape=True,
        finalize=text,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # Folding constants takes longer than it saves.
    )
    environment.filters.update(
        script_json=script_json, date=formats.date_text, size=formats.size_text, counted=formats.counted
    )
    return environment


def keep_compiled_templates(compiled: BytecodeCache) -> None:
    _environment(OVERRIDES.absolute()).bytecode_cache = compiled


def render(template: str, /, **values: Any) -> Markup:
    """Fills a template of templates/, or the site's own in overrides/. Every value is written with `text`."""
    try:
        return Markup(_environment(OVERRIDES.absolute()).get_template(template).render(values))
    except (TemplateError, TypeError) as error:
        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(str(OVERRIDES.absolute()))]
        if not own:
            raise
        fix = f"Compare it with the original in {TEMPLATES}."
        raise InputError(str(error), file=own[-1].filename, place=f"line {own[-1].lineno}", fix=fix) from None


def front_matter(meta: dict[str, Any], body: str) -> bytes:
    """A Markdown file with its metadata. The theme writes titles as they are, so they must come escaped."""
    return f"---\n{yaml.safe_dump(meta, allow_unicode=True, width=10**9)}---\n\n{body}\n".encode()
