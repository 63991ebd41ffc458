"""Times a saved edit's way to the page that a server shows."""

import socket
import subprocess
import time
import urllib.request
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .timing import STUDYPRESS, Cost

SERVE = [*STUDYPRESS, "serve", "--port", "{}"]


@contextmanager
def server(folder: Path, command: list[str]) -> Iterator[str]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    child = subprocess.Popen([word.format(port) for word in command], cwd=folder, stderr=subprocess.DEVNULL)
    try:
        _wait_for("<html", address := f"http://127.0.0.1:{port}/studies/study/")
        yield address
    finally:
        child.terminate()
        child.wait()


def until_it_shows(file: Path, address: str) -> Cost:
    time.sleep(0.7)
    word, started = f"mark{uuid.uuid4().hex}", time.perf_counter()
    file.write_text(f"{file.read_text(encoding='utf-8')}\n{word}\n", encoding="utf-8")
    _wait_for(word, address)
    return Cost(time.perf_counter() - started, 0)


def _wait_for(word: str, address: str) -> None:
    for _ in range(30_000):
        with suppress(OSError), urllib.request.urlopen(address, timeout=60) as response:
            if word.encode() in response.read():
                return
        time.sleep(0.02)
    raise RuntimeError(f"{address} never showed the edit")
