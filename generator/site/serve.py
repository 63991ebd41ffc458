"""Serves the site, and builds it again whenever one of its sources is saved."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mkdocs.livereload import LiveReloadServer
from watchdog.observers.polling import PollingObserverVFS

from corpus_tools.errors import InputError, Warn

from ..model.folder import SiteFolder
from ..writers.html.templates import renderer
from .build import build_site

_FILES_POLLED_PER_SECOND = 20_000


def serve_site(site: SiteFolder, host: str, port: int, say: Callable[[str], None], warn: Warn) -> None:
    site.require()
    with tempfile.TemporaryDirectory(prefix="studypress-") as scratch:
        root = Path(scratch, "site")
        root.mkdir()
        mistake: bytes | None = None

        def rebuild() -> None:
            nonlocal mistake
            started = time.monotonic()
            try:
                build_site(site, warn, target=root)
            except (InputError, OSError) as error:
                say(f"Error: {error}")
                # On every page, so that no tab goes on showing numbers that the sources no longer give.
                mistake = renderer(site.overrides)("site/error.html", message=str(error)).encode()
                for page in {*root.rglob("*.html"), root / "index.html"}:
                    page.write_bytes(mistake)
            else:
                mistake = None
                say(f"Built in {time.monotonic() - started:.1f} s.")

        interval = max(0.05, sum(1 for _ in site.data.rglob("*")) / _FILES_POLLED_PER_SECOND)
        server = LiveReloadServer(rebuild, host, port, str(root))
        server.build_delay = 0.03
        # An address that has never built has no page to carry the script that reloads it.
        server.error_handler = lambda _: mistake and server._inject_js_into_html(mistake, server._visible_epoch)  # type: ignore[no-untyped-call]
        server.observer = PollingObserverVFS(os.stat, partial(_sources_in, site), polling_interval=interval)  # type: ignore[arg-type,assignment]
        server.watch(str(site.root))
        rebuild()
        say(f"Serving on {server.url} (Ctrl+C stops it).")
        try:
            server.serve()  # type: ignore[no-untyped-call]
        except OSError as error:
            cause = f"cannot serve on {host}:{port}: {error.strerror}"
            raise InputError(cause, fix="Choose another port with --port.") from None
        except KeyboardInterrupt:
            pass
        finally:
            server.shutdown()


def _sources_in(site: SiteFolder, folder: str) -> list[os.DirEntry[str]]:
    """What to watch, whenever it appears. Not the generated pages, whose writing would start the next build."""
    with os.scandir(folder) as entries:
        if folder == os.path.abspath(site.root):  # noqa: PTH100 - as MkDocs spells it
            names = {path.name for path in (site.config, site.data, site.overrides, site.pages.parent)}
            return [entry for entry in entries if entry.name in names]
        pages = os.path.abspath(site.pages)  # noqa: PTH100
        return [entry for entry in entries if entry.path != pages]
