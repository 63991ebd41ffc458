"""Runs MkDocs in this process, and moves the finished site into place."""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from jinja2 import BytecodeCache, Environment, FileSystemLoader, TemplateError

from corpus_tools.errors import InputError, Warn

from ..model.files import staged
from ..model.folder import SiteFolder

_NEEDED_EXTENSIONS = ("attr_list", "pymdownx.blocks.html")
_ONE_AT_A_TIME = threading.Lock()
"""MkDocs has one logger, and shares its plugins' state, in the whole process."""


def run_mkdocs(
    site: SiteFolder, target: Path | None, date: str, compiled: BytecodeCache, warn: Warn, accept: Callable[[], None]
) -> Path:
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build
    from mkdocs.config import load_config
    from mkdocs.exceptions import MkDocsException

    logger, handler = logging.getLogger("mkdocs"), logging.Handler(logging.WARNING)
    handler.emit = lambda record: warn(InputError(record.getMessage(), file="MkDocs"))  # type: ignore[method-assign]
    try:
        with _ONE_AT_A_TIME, ExitStack() as stack:
            logger.addHandler(handler)
            stack.callback(logger.removeHandler, handler)
            config = load_config(str(site.config))
            for extension in set(_NEEDED_EXTENSIONS).difference(config.markdown_extensions):
                fix = f"Add `- {extension}` under `markdown_extensions`."
                raise InputError("study pages need a Markdown extension that is off", file=site.config, fix=fix)
            if "SOURCE_DATE_EPOCH" not in os.environ:
                config.plugins.events["pre_page"].append(lambda page, **_: setattr(page, "update_date", date))
            _speed_up(config.theme, compiled)
            with staged(target := target or Path(config.site_dir), locked=True) as new:
                config.site_dir = str(new)
                config.plugins.on_startup(command="build", dirty=False)
                try:
                    build(config)
                finally:
                    config.plugins.on_shutdown()
                accept()
    except (MkDocsException, TemplateError, UnicodeDecodeError) as error:
        fix = "Correct mkdocs.yml, or the page or template that is named above."
        raise InputError(f"MkDocs could not build the site: {error}", file=site.config, fix=fix) from None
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
