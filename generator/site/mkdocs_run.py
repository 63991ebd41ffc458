"""Runs MkDocs in this process, and swaps the finished site into place."""

import calendar
import datetime
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jinja2 import BytecodeCache, Environment, FileSystemLoader, TemplateError

from corpus_tools.errors import InputError, Warn

from ..model.folder import SITE_FILE

_NEEDED_EXTENSIONS = ("attr_list", "pymdownx.blocks.html")


def run_mkdocs(
    target: Path | None, date: datetime.date, compiled: BytecodeCache, warn: Warn, before_swap: Callable[[], None]
) -> Path:
    with (
        _environment(SOURCE_DATE_EPOCH=str(calendar.timegm(date.timetuple())), NO_MKDOCS_2_WARNING="1"),
        _logging(warn),
    ):
        from mkdocs.commands.build import build
        from mkdocs.config import load_config
        from mkdocs.exceptions import MkDocsException

        try:
            config = load_config(str(SITE_FILE))
            for extension in set(_NEEDED_EXTENSIONS).difference(config.markdown_extensions):
                fix = f"Add `- {extension}` under `markdown_extensions`."
                raise InputError("study pages need a Markdown extension that is off", file=SITE_FILE, fix=fix)
            target = target or Path(config.site_dir)
            unfinished = target.with_name(f".{target.name}.unfinished")
            config.site_dir = str(unfinished)
            _speed_up(config.theme, compiled)
            try:
                config.plugins.on_startup(command="build", dirty=False)
                build(config)
                before_swap()
                _swap(unfinished, target)
            finally:
                config.plugins.on_shutdown()
                shutil.rmtree(unfinished, ignore_errors=True)
        except (MkDocsException, TemplateError, UnicodeDecodeError) as error:
            fix = "Correct mkdocs.yml, or the page or template that is named above."
            raise InputError(f"MkDocs could not build the site: {error}", file=SITE_FILE, fix=fix) from None
    return target


class _ThemeLoader(FileSystemLoader):
    def list_templates(self) -> list[str]:
        """MkDocs copies no hidden file, so listing Material's 14,000 icons in .icons/ would be wasted."""
        names = set()
        for root in self.searchpath:
            for folder, below, files in os.walk(root):
                below[:] = [name for name in below if not name.startswith(".")]
                names |= {Path(folder, name).relative_to(root).as_posix() for name in files}
        return sorted(names)


def _speed_up(theme: Any, compiled: BytecodeCache) -> None:
    """Halves MkDocs' time on a small site, and changes no byte of what it writes."""
    make_environment = theme.get_env

    def quicker_environment() -> Environment:
        environment: Environment = make_environment()
        environment.loader, environment.bytecode_cache = _ThemeLoader(theme.dirs), compiled
        environment.optimized = False
        return environment

    theme.get_env = quicker_environment


def _swap(new: Path, target: Path) -> None:
    old = target.with_name(f".{target.name}.old")
    shutil.rmtree(old, ignore_errors=True)
    if target.exists():
        # MkDocs leaves hidden files alone, such as the .git of a branch that is deployed by hand.
        for hidden in target.glob(".*"):
            if not (new / hidden.name).exists():
                hidden.rename(new / hidden.name)
        target.rename(old)
    new.rename(target)
    shutil.rmtree(old, ignore_errors=True)


@contextmanager
def _environment(**defaults: str) -> Iterator[None]:
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


@contextmanager
def _logging(warn: Warn) -> Iterator[None]:
    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            warn(InputError(record.getMessage(), file="MkDocs"))

    logger, handler = logging.getLogger("mkdocs"), Forward(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
