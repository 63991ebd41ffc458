"""MkDocs' own steps in MkDocs' own order, for the files that need them. It writes what `mkdocs build` would."""

import logging
import os
import shutil
import time
from pathlib import Path
from typing import Any

from mkdocs import utils
from mkdocs.commands.build import _build_theme_template, get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort
from mkdocs.structure.files import File, set_exclusions
from mkdocs.structure.nav import Navigation, get_navigation
from mkdocs.structure.pages import Page

from corpus_tools.fingerprints import sha256_bytes

from ..model.files import remove_files
from ..study.cache import read_entry, write_entry
from .kept_pages import KeptPage, Run, SourceFiles, listening, shown_in_navigation
from .mkdocs_inputs import Keys
from .stamps import Stamps, listing, make_folders, output_stamp, source_stamp
from .version_menu import is_a_version, menu_of_versions

_ALSO_MADE = ("sitemap.xml.gz", "search/search_index.json")


def build_what_changed(
    config: MkDocsConfig, sources: Stamps, store: Path, keys: Keys
) -> tuple[set[str], set[str]] | None:
    """Gives the site's files, and those of them that are copies from docs/. None if MkDocs has to do it all."""
    files = SourceFiles(sources, config)
    if _has_rivals(files, config):
        return None
    before = read_entry(store / "index.json", keys.markdown) or {"pages": {}, "copies": {}}
    present = listing(site := Path(config.site_dir))
    warnings = utils.CountHandler()
    warnings.setLevel(logging.WARNING)
    with listening(warnings):
        config = config.plugins.on_config(config)
        environment = config.theme.get_env()
        files.add_files_from_theme(environment, config)
        set_exclusions(files, config)
        nav = get_navigation(files, config)
        in_nav = {page.file.src_uri for page in nav.pages}
        run = Run(config, files, nav, environment, store / "pages", keys.markdown, present)
        pages = [
            KeptPage(run, file, sources[file.src_uri], before["pages"].get(file.src_uri))
            for file in files.documentation_pages()
        ]
        for page in pages:
            page.read()

        copies = _copy_what_changed(run, sources, before["copies"])
        for template in config.theme.static_templates:
            _build_theme_template(template, environment, files, config, nav)

        of_versions, of_others = _navigation_keys(run, keys.theme)
        for page in pages:
            page.write(of_versions if is_a_version(page.page) and page.file.src_uri not in in_nav else of_others)
        _check_anchors(run, pages)
        if run.index:
            run.index.entries = [entry for page in pages for entry in page.record["search"]]
        config.plugins.on_post_build(config=config)
    records = {page.file.src_uri: page.record for page in pages if page.can_be_kept}
    remove_files(run.entries, listing(run.entries).keys() - {page.entry.name for page in pages})
    write_entry(store / "index.json", keys.markdown, {"pages": records, "copies": copies})
    if config.strict and (counts := warnings.get_counts()):
        raise Abort(f"Aborted with {', '.join(f'{n} {kind.lower()}s' for kind, n in counts)} in strict mode!")
    copied = {name for name, (_, written) in copies.items() if written is not None}
    made = {page.file.dest_uri for page in pages if "written" in page.record}
    made |= {name for name in (*config.theme.static_templates, *_ALSO_MADE) if (site / name).exists()}
    return copied | made, copied & sources.keys()


def _has_rivals(files: SourceFiles, config: MkDocsConfig) -> bool:
    """Two files for one address, such as README.md and index.md. MkDocs has its own ways with those."""
    addresses = [file.dest_uri for file in files]
    others = files.names | config.theme.static_templates
    return len(set(addresses)) < len(addresses) or not others.isdisjoint(addresses)


def _copy_what_changed(run: Run, sources: Stamps, before: Any) -> dict[str, list[int | None]]:
    """Gives each static file's stamp and its copy's, which is None if it is excluded. Clears the rest but for pages."""
    site, files, present, listed_at = Path(run.config.site_dir), run.files, run.present, time.time_ns()
    stamps = {name: stamp for name, stamp in sources.items() if name not in files.src_uris}
    for file in (file for file in files if file.src_uri not in sources):
        stamps[file.src_uri] = source_stamp(os.stat(file.abs_src_path or ""), listed_at)  # noqa: PTH116
    copies, wanted = {}, []
    for name, stamp in stamps.items():
        old = before.get(name)
        if old and stamp == old[0] and stamp is not None and name in present and output_stamp(present[name]) == old[1]:
            copies[name] = old
        elif (found := files.find(name)) and found.inclusion.is_included():  # type: ignore[no-untyped-call]
            wanted.append(found)
        else:
            copies[name] = [stamp, None]
    kept = {name for name, (_, written) in copies.items() if written is not None}
    remove_files(site, present.keys() - kept - {file.dest_uri for file in run.pages})
    make_folders(site, (file.dest_uri for file in wanted))
    for file in wanted:
        copy = shutil.copyfile(file.abs_src_path or "", site / file.dest_uri)
        copies[file.src_uri] = [stamps[file.src_uri], output_stamp(copy.stat())]
    return copies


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
