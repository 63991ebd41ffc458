"""MkDocs' own steps in MkDocs' own order, for the files that need them. It writes what `mkdocs build` would."""

import logging
import os
import shutil
import time
from pathlib import Path
from typing import Any

from mkdocs import utils
from mkdocs.commands.build import _build_theme_template, build, get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort
from mkdocs.structure.files import File, set_exclusions
from mkdocs.structure.nav import Navigation, get_navigation
from mkdocs.structure.pages import Page

from corpus_tools.fingerprints import sha256_bytes

from ..study.cache import read_entry, write_entry
from .kept_pages import KeptPage, Run, SourceFiles, shown_in_navigation
from .mkdocs_inputs import Keys
from .stamps import Listing, listing, output_stamp, remove_files, remove_folder, source_stamp
from .version_menu import is_a_version, menu_of_versions


def build_what_changed(config: MkDocsConfig, store: Path, keys: Keys) -> set[str]:
    """Gives the addresses that are plain copies of the files of those names."""
    listed_at, sources = time.time_ns(), listing(Path(config.docs_dir), follow=True)
    files = SourceFiles(sources, config)
    if _has_rivals(files):
        remove_folder(store)
        build(config)
        return set()
    before = read_entry(store / "index.json", keys.markdown) or {"pages": {}, "copies": {}}
    present = listing(site := Path(config.site_dir))
    warnings = utils.CountHandler()
    warnings.setLevel(logging.WARNING)
    logging.getLogger("mkdocs").addHandler(warnings)
    try:
        config = config.plugins.on_config(config)
        environment = config.theme.get_env()
        files.add_files_from_theme(environment, config)
        set_exclusions(files, config)
        nav = get_navigation(files, config)
        in_nav = {page.file.src_uri for page in nav.pages}
        run = Run(config, files, nav, environment, store / "pages", keys.markdown, present)
        pages = [
            KeptPage(run, file, source_stamp(sources[file.src_uri], listed_at), before["pages"].get(file.src_uri))
            for file in files.documentation_pages()
        ]
        for page in pages:
            page.read()

        static = {name: f"{config.docs_dir}/{name}" for name in sources if not utils.is_markdown_file(name)}
        of_theme = {file.src_uri: file.abs_src_path or "" for file in files if file.src_uri not in sources}
        stamps = sources | {name: os.stat(path) for name, path in of_theme.items()}  # noqa: PTH116
        copies = _copies(run, static | of_theme, stamps, listed_at, before["copies"])
        copied = {name for name, (_, written) in copies.items() if written is not None}
        kept = {page.file.dest_uri for page in pages}
        remove_files(site, present.keys() - kept - {name for name in copied if copies[name][1]})
        _copy({name: path for name, path in (static | of_theme).items() if copies[name][1] == ""}, site, copies)
        for template in config.theme.static_templates:
            _build_theme_template(template, environment, files, config, nav)

        of_versions, of_others = _navigation_keys(run, keys.theme)
        for page in pages:
            page.write(of_versions if is_a_version(page.page) and page.file.src_uri not in in_nav else of_others)
        _check_anchors(run, pages)
        if run.index:
            run.index.entries = [entry for page in pages for entry in page.record["search"]]
        config.plugins.on_post_build(config=config)
    finally:
        logging.getLogger("mkdocs").removeHandler(warnings)
    records = {page.file.src_uri: page.record for page in pages if page.can_be_kept}
    remove_files(run.readings, listing(run.readings).keys() - {page.reading.name for page in pages})
    write_entry(store / "index.json", keys.markdown, {"pages": records, "copies": copies})
    if config.strict and (counts := warnings.get_counts()):
        raise Abort(f"Aborted with {', '.join(f'{n} {kind.lower()}s' for kind, n in counts)} in strict mode!")
    return copied & static.keys()


def _has_rivals(files: SourceFiles) -> bool:
    """Two files for one address, such as README.md and index.md. MkDocs has its own ways with those."""
    addresses = [file.dest_uri for file in files]
    return len(set(addresses)) < len(addresses) or not files.names.isdisjoint(addresses)


def _copies(run: Run, paths: dict[str, str], stamps: Listing, listed_at: int, before: Any) -> dict[str, list[Any]]:
    """For each file its stamp, and its copy's: None if it is excluded, and empty if the copy has yet to be made."""
    copies = {}
    for name in paths:
        stamp, (old_stamp, written) = source_stamp(stamps[name], listed_at), before.get(name, (None, ""))
        if name not in before and run.files.find(name).inclusion.is_excluded():  # type: ignore[union-attr]
            written = None
        is_there = name in run.present and output_stamp(run.present[name]) == written
        copies[name] = [stamp, written if written is None or (stamp and stamp == old_stamp and is_there) else ""]
    return copies


def _copy(paths: dict[str, str], site: Path, copies: dict[str, list[Any]]) -> None:
    for folder in {name.rpartition("/")[0] for name in paths}:
        (site / folder).mkdir(parents=True, exist_ok=True)
    for name, path in paths.items():
        copies[name][1] = output_stamp(os.stat(shutil.copyfile(path, f"{site}/{name}")))  # noqa: PTH116


def _navigation_keys(run: Run, theme: str) -> tuple[str, str]:
    """For versions, which see of the navigation only what a blank page does, and for all other pages."""
    config, nav = run.config, run.nav
    blank = Page("", File("blank.md", config.docs_dir, config.site_dir, config.use_directory_urls), config)
    blank.markdown = blank.content = ""
    menu = menu_of_versions(nav, config.nav is None)
    seen = run.environment.get_template("main.html").render(get_context(menu, [], config, blank))
    of_versions = sha256_bytes(f"{theme} {seen}".encode(errors="surrogatepass"))
    return of_versions, sha256_bytes(ascii([of_versions, _described(nav)]).encode())


def _described(items: Navigation | list[Any]) -> list[Any]:
    return [
        (item.title, _described(item.children))
        if item.is_section
        else (item.title, item.url, item.is_page and shown_in_navigation(item.meta))
        for item in items
    ]


def _check_anchors(run: Run, pages: list[KeptPage]) -> None:
    linked = {file.src_uri for page in pages for file in page.page.links_to_anchors or ()}
    for page in pages:
        if page.file.src_uri in linked:
            page.recall_content()
    for page in pages:
        page.page.validate_anchor_links(files=run.files, log_level=run.config.validation.links.anchors)
