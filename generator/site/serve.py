"""Serves the site, and builds it again whenever one of its sources is saved."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from mkdocs.livereload import LiveReloadServer
from watchdog.observers.polling import PollingObserverVFS

from corpus_tools.errors import InputError, Warn

from ..model.folder import VERSIONS, SiteFolder
from ..writers.html.templates import renderer
from .build import built
from .stamps import names_in

_FILES_POLLED_PER_SECOND = 20_000
_PATIENCE_WITH_VERSIONS = 20
"""They are most of a large site's files, and seldom change."""


class _Server(LiveReloadServer):
    mistake: bytes | None = None
    """Shown at every address, so that no tab goes on showing numbers that the sources no longer give."""

    building: threading.Lock

    def _serve_request(self, environ: Any, start_response: Any) -> Iterable[bytes] | None:
        if not environ["PATH_INFO"].startswith("/livereload/"):
            with self._epoch_cond:
                self._epoch_cond.wait_for(lambda: self._visible_epoch == self._wanted_epoch)
                if self.mistake:
                    start_response("200 OK", [("Content-Type", "text/html")])
                    return [self._inject_js_into_html(self.mistake, self._visible_epoch)]  # type: ignore[no-untyped-call]
        return super()._serve_request(environ, start_response)

    def poll(self, folder: Path, entries: Callable[[str], list[os.DirEntry[str]]], interval: float) -> Any:
        def between_builds(folder: str) -> list[os.DirEntry[str]]:
            """Looking would only slow a build down, and what changes meanwhile is seen afterwards."""
            with self.building:
                return entries(folder)

        self.observer = PollingObserverVFS(os.stat, between_builds, polling_interval=interval)  # type: ignore[arg-type,assignment]
        self.watch(str(folder))
        return self.observer


def serve_site(site: SiteFolder, host: str, port: int, say: Callable[[str], None], warn: Warn) -> None:
    site.require()
    # Not the one that `build` keeps, which may leave out the drafts.
    store = site.built / "serve"

    def rebuild() -> None:
        started = time.monotonic()
        try:
            with server.building, built(site, store, warn):
                server.mistake = None
        except (InputError, OSError) as error:
            say(f"Error: {error}")
            server.mistake = renderer(site.overrides)("site/error.html", message=str(error)).encode()
        else:
            say(f"Built in {time.monotonic() - started:.1f} s.")

    server = _Server(rebuild, host, port, str(store / "site"))
    server.build_delay, server.building = 0.03, threading.Lock()
    sources = sum(f"/{VERSIONS}/" not in name for name in names_in(site.data))
    interval = max(0.05, sources / _FILES_POLLED_PER_SECOND)
    site.data.mkdir(exist_ok=True)
    of_versions = server.poll(site.data, partial(_versions_in, site), interval * _PATIENCE_WITH_VERSIONS)
    server.poll(site.root, partial(_sources_in, site), interval)  # The server starts and stops the last.
    rebuild()
    say(f"Serving on {server.url} (Ctrl+C stops it).")
    try:
        of_versions.start()
        server.serve()  # type: ignore[no-untyped-call]
    except OSError as error:
        cause = f"cannot serve on {host}:{port}: {error.strerror}"
        raise InputError(cause, fix="Choose another port with --port.") from None
    except KeyboardInterrupt:
        pass
    finally:
        of_versions.stop()
        server.shutdown()


def _sources_in(site: SiteFolder, folder: str) -> list[os.DirEntry[str]]:
    """What to watch, whenever it appears. Not the generated pages, whose writing would start the next build."""
    with os.scandir(folder) as entries:
        if folder == os.path.abspath(site.root):  # noqa: PTH100 - as MkDocs spells it
            names = {path.name for path in (site.config, site.data, site.overrides, site.pages.parent)}
            return [entry for entry in entries if entry.name in names]
        pages = os.path.abspath(site.pages)  # noqa: PTH100
        return [e for e in entries if e.path != pages and not (e.name == VERSIONS and _is_a_study(site, folder))]


def _versions_in(site: SiteFolder, folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return [e for e in entries if e.name == VERSIONS] if _is_a_study(site, folder) else list(entries)


def _is_a_study(site: SiteFolder, folder: str) -> bool:
    return os.path.dirname(folder) == os.path.abspath(site.data)  # noqa: PTH100, PTH120
