"""Warnings that something is about to become public which the author may take to be private."""

import shutil
import subprocess
from collections.abc import Sequence
from itertools import islice

from corpus_tools.errors import InputError, Warn, listed
from corpus_tools.readers import get_reader, reader_names, recognise

from .sources import Scan, Wanted

_FILES_TO_LOOK_INTO = 20


def warn_of_tracked_files(scan: Scan, warn: Warn) -> None:
    if not scan.private_paths or not shutil.which("git"):
        return
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=scan.folder, capture_output=True, check=False).stdout
    if tracked := scan.private_paths.intersection(listing.decode(errors="replace").split("\0")):
        patterns = listed(source["path"] for source in scan.sources if not source["public"])
        cause = f"{len(tracked):,} of the private files ({patterns}) are tracked by git, so a push would publish them"
        fix = "Take them out with `git rm --cached`, add them to .gitignore, and purge them from any pushed history."
        warn(InputError(cause, file=scan.folder, fix=fix))


def warn_of_transcripts(scan: Scan, wanted: Sequence[Wanted], warn: Warn) -> None:
    for want in {want.table: want for want in wanted if want.public and want.reader in reader_names()}.values():
        reader = get_reader(want.reader or "")
        matches = scan.matches.get(want.table or "", [])[:_FILES_TO_LOOK_INTO]
        if any(reader.holds_text(scan.folder / match.path) for match in matches):
            cause = "the raw transcripts, prompts and replies included, will be published as this table's sources"
            fix = "To keep them private, set `publish: false`, and publish the counts with a `sql` table."
            warn(InputError(cause, file=want.file, place=want.place, fix=fix))
    others = (s["path"] for s in scan.sources if not s["tables"] and s["path"].endswith((".jsonl", ".eval")))
    for path in (scan.folder / other for other in islice(others, _FILES_TO_LOOK_INTO)):
        if (name := recognise(path)) and get_reader(name).holds_text(path):
            cause = "this raw transcript, prompts and replies included, will be published with the study's `files`"
            warn(InputError(cause, file=path, fix="Narrow `files` if it should stay private."))
            break
