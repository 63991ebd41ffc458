"""Headless Chromium, and built sites served on this machine under a sub-path, as on GitHub Pages."""

import os
import re
import shutil
import threading
from contextlib import chdir
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from studypress.cli import main
from tests.browser import reader_site

SUB_PATH = "/lab/"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Without these, each new window also starts an emulated GPU and the browser's own toolbar pages, which costs more than
# the page under test.
UNUSED = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton,InitialWebUI,SpareRendererForSitePerProcess"
LEAN = ["--disable-gpu", "--disable-software-rasterizer", f"--disable-features={UNUSED}"]


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    program = next((found for name in names if name and (found := shutil.which(name))), None)
    if program is None:
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=QUIET + LEAN)
        yield chromium
        chromium.close()


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return super().translate_path(path.removeprefix(SUB_PATH[:-1]) if path.startswith(SUB_PATH) else "/nowhere")

    def log_message(self, *_):
        pass


def succeed(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main([str(argument) for argument in arguments])
    assert not stopped.value.code


@pytest.fixture(scope="session")
def publish(tmp_path_factory):
    """`publish(fill)` makes a site, calls `fill(root, run)` in it, builds and serves it, and returns its address."""
    servers = []

    def publish(fill, build=lambda root: None):
        root = tmp_path_factory.mktemp("site")
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root / "site"))
        address = f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        with chdir(root):
            succeed("init", ".", "--url", address, "--repository", "https://example.org/lab", "--install", "./source")
            fill(root, succeed)
            succeed("build")
            build(root)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        servers.append(server)
        return address

    yield publish
    for server in servers:
        server.shutdown()


@pytest.fixture
def visit(browser):
    """`visit(address, width=…, dark=…, script=…)` opens a page. A console error or an outside request fails it."""
    contexts, faults = [], []

    def visit(address, *, width=1280, dark=False, script=True, **options):
        context = browser.new_context(
            viewport={"width": width, "height": 900},
            color_scheme="dark" if dark else "light",
            java_script_enabled=script,
            **options,
        )
        contexts.append(context)
        origin = "/".join(address.split("/")[:3]) + "/"

        def refuse(route):
            faults.append(f"request to another host: {route.request.url}")
            route.abort()

        context.route(re.compile(f"^(?!{re.escape(origin)})"), refuse)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(f"a script ran: {dialog.message}"), dialog.dismiss()))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def tab(browser):
    """A page that a module's tests share, since a new window costs more than most of them."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    yield context.new_page()
    context.close()


@pytest.fixture
def read(tab, publish):
    """`read(path, width=…)` opens a page of the readers' site. A script's error fails the test."""
    faults = []

    def note(error):
        faults.append(str(error))

    def read(path, *, width=1280):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto("about:blank")
        tab.goto(reader_site.site(publish) + path)
        return tab

    tab.on("pageerror", note)
    yield read
    tab.remove_listener("pageerror", note)
    tab.unroute_all()
    assert faults == []
