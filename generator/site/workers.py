"""Other processes, which write studies ahead of a build that has many to write.

They only fill the cache, and say nothing. The build then finds those studies done, and repeats their warnings in order.
It meets any fault by itself, since what failed was not kept.
"""

import gc
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import takewhile
from pathlib import Path
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from corpus_tools.errors import ignore
from corpus_tools.progress import progress

from ..model.folder import VERSIONS, SiteFolder
from .stamps import listing
from .studies import Shared, StudyOutput

_PAGES_WORTH_A_PROCESS = 20
_MOST_PROCESSES = 8
_MOST_BYTES = 5_000_000
"""Of one state of a study. Larger ones take their turns, or the memory that a build needs would multiply."""

# Not `multiprocessing`, which would run a user's script again.
_PROGRAM = """
import sys
sys.path[:] = sys.argv[3:]
from studypress.api.boundary import entered
from studypress.site.workers import work
with entered(quiet=True):
    work(*sys.argv[1:3])
"""


def write_ahead(shared: Shared, stale: list[StudyOutput]) -> bool:
    """False if it is not worth it."""
    pages = {study.folder: 1 + len(list(study.folder.glob(f"{VERSIONS}/[0-9]*"))) for study in stale if study.stamp}
    if sum(pages.values()) < 2 * _PAGES_WORTH_A_PROCESS:
        return False
    pages = {folder: count for folder, count in pages.items() if _size(folder) < _MOST_BYTES}
    count = min(os.cpu_count() or 1, _MOST_PROCESSES, len(pages), sum(pages.values()) // _PAGES_WORTH_A_PROCESS)
    if count < 2:
        return False
    # -P, or a file of the site could be imported.
    command = [sys.executable, "-P", "-c", _PROGRAM, str(shared.site.root), json.dumps(shared.released), *sys.path]
    idle: SimpleQueue[Any] = SimpleQueue()

    def write(folder: Path) -> bool:
        worker = idle.get()
        try:
            print(json.dumps(folder.name), file=worker.stdin, flush=True)
            return bool(worker.stdout.readline())
        finally:
            idle.put(worker)

    with suppress(OSError), ExitStack() as stack:
        for _ in range(count):
            idle.put(stack.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)))
        stack.callback((threads := ThreadPoolExecutor(count)).shutdown, cancel_futures=True)
        advance = stack.enter_context(progress("Writing studies", len(pages)))
        for _ in takewhile(bool, threads.map(write, pages)):
            advance(1)
    return True


def _size(folder: Path) -> int:
    return sum(status.st_size for name, status in listing(folder).items() if not name.startswith(f"{VERSIONS}/"))


def work(root: str, released: str) -> None:
    """Ends at the first fault, or when the build that started it does."""
    gc.set_threshold(100_000)
    shared = Shared.of(site := SiteFolder(Path(root)), json.loads(released))
    for line in sys.stdin:
        StudyOutput(site.data / json.loads(line), shared).update(ignore)
        print(flush=True)
