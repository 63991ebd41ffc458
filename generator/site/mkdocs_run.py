"""Runs MkDocs in this process."""

import logging
import os
import re
import threading
from collections.abc import Callable, Set
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import BytecodeCache, Environment, FileSystemLoader

from corpus_tools.errors import InputError, Warn

from ..model.folder import SiteFolder
from .stamps import Stamps, names_in, remove_folder

_NEEDED_EXTENSIONS = ("attr_list", "pymdownx.blocks.html")
_ONE_AT_A_TIME = threading.Lock()
"""MkDocs has one logger, and shares its plugins' state, in the whole process."""


class Output(NamedTuple):
    folder: Path
    files: Set[str]
    copies: Set[str]
    """Those that are known to be the file of that name in docs/, untouched."""
    as_folders: bool
    """Whether each page has a folder of its own."""
    site_dir: Path
    """Where mkdocs.yml wants the site."""


def run_mkdocs(
    site: SiteFolder, store: Path, sources: Callable[[Path], Stamps], date: str, compiled: BytecodeCache, warn: Warn
) -> Output:
    """`store` keeps the site from one build to the next. `sources` stamps the files of a folder."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    from .incremental import build_what_changed
    from .kept_pages import listening
    from .mkdocs_inputs import key_of_settings
    from .version_menu import shorten_menus_of_versions

    handler = _Log(warn)
    try:
        with _ONE_AT_A_TIME, listening(handler):
            config = load_config(str(site.config))
            for extension in set(_NEEDED_EXTENSIONS).difference(config.markdown_extensions):
                fix = f"Add `- {extension}` under `markdown_extensions`."
                raise InputError("study pages need a Markdown extension that is off", file=site.config, fix=fix)
            if "SOURCE_DATE_EPOCH" not in os.environ:
                _stop_the_clock(config.plugins.events, date)
            shorten_menus_of_versions(config)
            _speed_up(config.theme, compiled)
            if store.is_symlink() or (store / "site").is_symlink():
                remove_folder(store)
            site_dir, config.site_dir = Path(config.site_dir), str((folder := store / "site").absolute())
            config.plugins.on_startup(command="build", dirty=False)
            try:
                keys = key_of_settings(site, config)
                if not (keys and (written := build_what_changed(config, sources(Path(config.docs_dir)), store, keys))):
                    remove_folder(store)
                    build(config)
                    written = set(names_in(folder)), set()
            finally:
                config.plugins.on_shutdown()
            for message in handler.errors:
                warn(InputError(message, file="MkDocs"))
    except (InputError, OSError):
        raise
    except Exception as error:  # A theme's template can fail in any way on what a page's front matter gives it.
        raise handler.explained(error, site) from None
    return Output(folder, *written, config.use_directory_urls, site_dir)


def _stop_the_clock(events: Any, date: str) -> None:
    events["pre_page"].append(lambda page, **_: setattr(page, "update_date", date))
    moment = datetime.fromisoformat(date).replace(tzinfo=UTC)
    for event in ("page_context", "template_context"):
        events[event].insert(0, lambda context, **_: context.update(build_date_utc=moment))


class _Log(logging.Handler):
    """MkDocs logs why it fails, and where, and then raises only that it did."""

    def __init__(self, warn: Warn) -> None:
        super().__init__(logging.WARNING)
        self._warn = warn
        self.errors: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR:
            self.errors.append(record.getMessage().strip())
        else:
            self._warn(InputError(record.getMessage(), file="MkDocs"))

    def explained(self, error: Exception, site: SiteFolder) -> InputError:
        said = "\n".join(self.errors)
        if page := re.match(r"Error \w+ page '(.+?)':", said):
            fix = "Check its front matter, where `hide` takes a list such as [toc], and the template that it uses."
            return InputError(f"MkDocs could not build this page: {error}", file=site.pages.parent / page[1], fix=fix)
        fix = "Correct mkdocs.yml, or the page or template that is named above."
        return InputError(f"MkDocs could not build the site: {said or error}", file=site.config, fix=fix)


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
