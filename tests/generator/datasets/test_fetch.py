import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from studypress.datasets import fetch
from tests.support import STUDY, scores_csv, write_files, write_study

DATA = scores_csv().encode()
PACKED = gzip.compress(DATA, mtime=0)
ENCODED = {"/gzip": ("gzip", PACKED), "/gzip-cut": ("gzip", PACKED[:-20]), "/brotli": ("br", b"\x1b")}
TARGET = Path("data/demo/corpus/scores.csv")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/down" or (self.path == "/busy" and len(self.server.requests) < 3):
            self.send_response(503)
            if len(self.server.requests) == 2:
                self.send_header("Retry-After", "86400")
            self.end_headers()
            return
        encoding, body = ENCODED.get(self.path, ("identity", DATA))
        elsewhere = {"/moved": "/scores", "/to-ftp": f"ftp://127.0.0.1:{self.server.server_port}/scores"}
        self.send_response(302 if self.path in elsewhere else 404 if self.path == "/gone" else 200, "Said \x1b[2J")
        self.send_header("Location", elsewhere.get(self.path, "/"))
        self.send_header("Content-Encoding", encoding)
        if self.path == "/cut":
            self.send_header("Content-Length", str(len(DATA) + 9))
        self.end_headers()
        self.wfile.write(b"<html>Sign in</html>" if self.path == "/page" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as started:
        started.requests = []
        threading.Thread(target=started.serve_forever, args=(0.01,), daemon=True).start()
        yield started
        started.shutdown()


@pytest.fixture
def declare(site, server):
    def write(address="scores", path="corpus/scores.csv", more="", data=DATA):
        url, sha256 = f"http://127.0.0.1:{server.server_port}/{address}", hashlib.sha256(data).hexdigest()
        write_study("", study=f"{STUDY}{more}remote: {{'{path}': {{url: '{url}', sha256: {sha256}}}}}\n", files={})

    return write


def test_only_fetch_downloads_and_only_once(declare, server, cli):
    declare("moved")
    outcome = cli("build")
    assert (outcome.status, "studypress fetch demo" in outcome.err, server.requests) == (2, True, [])
    assert cli("fetch", "demo").status == cli("fetch").status == 0
    assert (TARGET.read_bytes(), server.requests) == (DATA, ["/moved", "/scores"])


@pytest.mark.parametrize("data", [DATA, PACKED], ids=["packed on the way", "packed itself"])
def test_gzip_gives_the_file_that_was_declared(declare, cli, data):
    declare("gzip", data=data)
    assert cli("fetch").status == 0
    assert [path.read_bytes() for path in TARGET.parent.iterdir()] == [data]


@pytest.mark.parametrize(
    ("address", "status", "pauses"), [("busy", 0, [2, 60]), ("down", 2, [2, 60, 30]), ("gone", 2, [])]
)
def test_a_busy_server_is_tried_again(declare, server, cli, monkeypatch, address, status, pauses):
    slept = []
    monkeypatch.setattr(fetch.time, "sleep", slept.append)
    declare(address)
    assert (cli("fetch").status, slept, len(server.requests)) == (status, pauses, len(pauses) + 1)
    assert TARGET.exists() == (status == 0)


def test_another_file_in_its_place_is_kept(declare, cli):
    declare()
    write_files("", {TARGET: "My edits"})
    assert cli("fetch").status == 0
    assert {path.read_bytes() for path in TARGET.parent.iterdir()} == {DATA, b"My edits"}


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("page", "not have the SHA-256"),
        ("gone", "404"),
        ("cut", "stopped after"),
        ("to-ftp", "unknown url type"),
        ("big", "larger than"),
        ("gzip", "larger than"),
        ("gzip-cut", "could not be fetched"),
        ("brotli", "unknown Content-Encoding"),
    ],
)
def test_a_bad_download_leaves_nothing(declare, cli, monkeypatch, address, said):
    monkeypatch.setattr(fetch, "MOST_BYTES", len(DATA) - 1 if said == "larger than" else 10**6)
    declare(address)
    outcome = cli("fetch")
    assert (outcome.status, said in outcome.err, "\x1b" in outcome.err) == (2, True, False), outcome.err
    assert not TARGET.parent.exists()


@pytest.mark.parametrize(
    "path", ["../x.csv", "a/../../x.csv", ".git/config", "versions/x", "page.md", "out/x", "unnamed.csv"]
)
def test_a_study_can_write_only_its_own_sources(declare, server, cli, tmp_path, path):
    declare(path=path, more="" if path == "unnamed.csv" else f"files: ['{path}']\n")
    Path("data/demo/out").symlink_to(tmp_path)
    assert (cli("fetch").status, server.requests) == (2, [])


def test_a_reader_verifies_what_is_there_and_can_fetch_the_rest(declare, release, members, server, cli, tmp_path):
    declare()
    assert cli("fetch").status == 0
    _, downloads = release(write=False)
    assert list(downloads) == ["demo-1.0.0.zip"]
    outcome = cli("verify", downloads["demo-1.0.0.zip"])
    assert (outcome.status, len(server.requests)) == (0, 1)
    assert "not recomputed: score, level" in outcome.out
    write_files(folder := tmp_path / "unpacked", members(downloads["demo-1.0.0.zip"]))
    assert cli("fetch", folder).status == 0
    outcome = cli("verify", folder)
    assert (outcome.status, "attested" in outcome.out) == (0, False), outcome.out
    write_files(folder, {"study/corpus/scores.csv": DATA + b"\n"})
    assert cli("verify", folder).status == 1
