"""What git knows of a site. Paths are relative to the site's root, which need not be the repository's."""

import shutil
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from corpus_tools.errors import InputError

from ..model.folder import DATA, VERSIONS
from . import layout

_BLOBS_AT_ONCE = 200


def _git(*arguments: str, given: bytes = b"") -> bytes | None:
    """None if git is not there, or says no."""
    if not shutil.which("git"):
        return None
    done = subprocess.run(["git", "--literal-pathspecs", *arguments], input=given, capture_output=True, check=False)
    return done.stdout if done.returncode == 0 else None


def ignored_files(folder: Path) -> set[str]:
    """What `git add` would leave out, by path from the folder."""
    listing = _git("-C", str(folder), "ls-files", "-z", "--others", "--ignored", "--exclude-standard") or b""
    return set(listing.decode(errors="replace").split("\0")[:-1])


def site_folder() -> str:
    """Where the site is in its repository: empty at the top, and else ending in a slash."""
    here = Path.cwd()
    top = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    return "".join(f"{part}/" for part in here.relative_to(top).parts)


def base_branches() -> list[str]:
    """The main branches of the remotes, or else of this repository itself."""
    for patterns in (
        "refs/remotes/*/HEAD refs/remotes/*/main refs/remotes/*/master",
        "refs/heads/main refs/heads/master",
    ):
        if names := _git("for-each-ref", "--format=%(refname:short)", *patterns.split()):
            return names.decode(errors="replace").split()[::-1]
    return []


class Base:
    """The site's data/ folder as a git ref has it."""

    def __init__(self, ref: str) -> None:
        self.ref = ref
        if _git("rev-parse", "--git-dir") is None:
            fix = "Install git, and run this in a clone of the site's repository."
            raise InputError(f"cannot compare with {ref!r}, because git finds no repository here", fix=fix)
        commit = _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        if commit is None or not commit.strip().isalnum():
            if _git("rev-parse", "--is-shallow-repository") == b"true\n":
                fix = "Fetch it with `git fetch --unshallow origin`, or give actions/checkout `fetch-depth: 0`."
                raise InputError(f"this is a shallow clone, and it lacks {ref!r}", fix=fix)
            fix = "Run `git fetch`, and name a branch, a tag or a commit, such as origin/main."
            raise InputError(f"git knows no commit called {ref!r}", fix=fix)
        self._commit = commit.decode().strip()

    def _asked(self, *arguments: str, given: bytes = b"") -> bytes:
        if (answer := _git(*arguments, given=given)) is None:
            raise InputError(f"git cannot read {self.ref!r}", fix="Run `git fetch`, and then `git fsck`.")
        return answer

    @cached_property
    def studies(self) -> dict[str, dict[str, str]]:
        """For each folder of data/, the object name of each plain file, by its path in that folder."""
        studies: dict[str, dict[str, str]] = {}
        for entry in self._asked("ls-tree", "-r", "-z", self._commit, "--", DATA.name).split(b"\0")[:-1]:
            about, _, path = entry.decode(errors="surrogateescape").partition("\t")
            mode, _, name = about.split()
            if mode.startswith("100") and len(parts := path.split("/", 2)) == 3:
                studies.setdefault(parts[1], {})[parts[2]] = name
        return studies

    def versions(self, slug: str) -> list[str]:
        paths = (path.split("/") for path in self.studies.get(slug, ()) if path.endswith(f"/{layout.MANIFEST}"))
        found = (path[1] for path in paths if len(path) == 3 and path[0] == VERSIONS)
        return sorted(filter(layout.VERSION.fullmatch, found), key=layout.version_key)

    def read(self, slug: str, paths: Sequence[str]) -> dict[str, bytes]:
        """Those of the paths that the study has."""
        files = self.studies.get(slug, {})
        if not (present := [path for path in paths if path in files]):
            return {}
        stream = self._asked("cat-file", "--batch", given="".join(f"{files[path]}\n" for path in present).encode())
        contents, start = {}, 0
        for path in present:
            end = stream.index(b"\n", start)
            if not (size := stream[start:end].split()[-1]).isdigit():
                raise InputError(
                    f"this clone lacks {self.ref!r}'s copy", file=DATA / slug / path, fix="Clone it whole."
                )
            start = end + 1 + int(size) + 1
            contents[path] = stream[end + 1 : start - 1]
        return contents

    def export(self, slug: str, folder: Path) -> None:
        """Writes the study's files into an empty folder."""
        paths = [p for p in self.studies.get(slug, ()) if ".." not in PurePosixPath(p).parts and "\\" not in p]
        for start in range(0, len(paths), _BLOBS_AT_ONCE):
            for path, content in self.read(slug, paths[start : start + _BLOBS_AT_ONCE]).items():
                if (target := folder / path).is_relative_to(folder):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(content)

    def has_same_files(self, folder: Path) -> bool:
        """As far as git can tell: it does not see what it ignores."""
        differing = self._asked("diff", "--no-ext-diff", "--name-only", self._commit, "--", str(folder))
        return not differing and not self._asked("ls-files", "--others", "--exclude-standard", "--", str(folder))
