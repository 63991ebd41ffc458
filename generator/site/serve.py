"""Serves the site, and builds it again whenever one of its sources is saved."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from mkdocs.livereload import LiveReloadServer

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
            _watch_sources(site, server)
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
        server = LiveReloadServer(rebuild, host, port, str(root), polling_interval=interval)
        server.build_delay = 0.03
        server.error_handler = lambda _: mistake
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


def _watch_sources(site: SiteFolder, server: LiveReloadServer) -> None:
    """Everything but the generated pages, whose writing would start the next build."""
    manual = [path for path in site.pages.parent.glob("*/") if path != site.pages]
    for path in (site.config, site.data, site.overrides, *manual):
        if path.exists():
            server.watch(str(path))
    server.watch(str(site.pages.parent), recursive=False)
