"""Writes a new site."""

import json
import re
import sys
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from corpus_tools.errors import InputError, Warn, ignore, listed

from ..model.folder import SITE_FILE, TEMPLATES

_STARTER = TEMPLATES / "starter"
_PINS = "studypress-constraints.txt"
_SHARED_WITH_THE_REPOSITORY = (".gitignore", ".gitattributes")


def start_site(
    folder: Path, name: str | None, url: str | None, repository: str | None, install: str | None, warn: Warn = ignore
) -> None:
    """Adds to an existing .gitignore or .gitattributes, keeps an existing README, and overwrites nothing."""
    for option, address in (("--url", url), ("--repository", repository)):
        if address and not re.fullmatch(r"https?://\S+", address):
            raise InputError(f"{address!r} is not a web address", place=option, fix="Start it with https://.")
    settings = {"name": name or "Studies", "url": url, "repository": repository, "install": install or _own_source()}
    settings["python"] = f"{sys.version_info.major}.{sys.version_info.minor}"
    sources = [source for source in sorted(_STARTER.rglob("*")) if source.is_file()]
    files = {_target(folder, source): _filled(source, settings) for source in sources}
    files[folder / _PINS] = _pins().encode()
    if (folder / "README.md").exists():
        del files[folder / "README.md"]
    if taken := [path for path in files if path.exists() and path.name not in _SHARED_WITH_THE_REPOSITORY]:
        fix = "Choose another folder, or move those files away."
        raise InputError(f"already has {listed(path.relative_to(folder) for path in taken)}", file=folder, fix=fix)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(path.read_bytes() + b"\n" + content if path.exists() else content)
    (folder / "data").mkdir(exist_ok=True)
    if not settings["install"]:
        cause = "the three workflows cannot pass yet, since they do not know where to install studypress from"
        fix = "Set it to what `pip install` needs, such as git+https://…@COMMIT, as --install would have."
        warn(InputError(cause, file=folder / SITE_FILE, place="extra.studypress.install", fix=fix))


def _filled(source: Path, settings: dict[str, str | None]) -> bytes:
    return re.sub(
        r"(?m)(?<=:) \$(\w+)$",
        lambda found: f" {json.dumps(settings[found[1]], ensure_ascii=False)}" if settings[found[1]] else "",
        source.read_text(encoding="utf-8"),
    ).encode()


def _pins() -> str:
    """The installed version of each library that studypress needs, directly or not."""
    versions: dict[str, str] = {}
    wanted, seen = [("studypress", "")], set()
    while wanted:
        name, extra = each = wanted.pop()
        if each in seen:
            continue
        seen.add(each)
        try:
            installed = distribution(name)
        except PackageNotFoundError:
            continue
        versions[name] = installed.version.partition("+")[0]  # No index has a local build.
        for needed in map(Requirement, installed.requires or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                wanted += [(canonicalize_name(needed.name), more) for more in ("", *needed.extras)]
    lines = [f"{name}=={version}\n" for name, version in sorted(versions.items()) if name != "studypress"]
    return "".join(["# What the workflows install. To renew: pip freeze --exclude studypress\n", *lines])


def _target(folder: Path, source: Path) -> Path:
    """Packaging tools skip hidden files, so the starter spells a leading dot out."""
    return folder.joinpath(*(re.sub(r"^dot-", ".", part) for part in source.relative_to(_STARTER).parts))


def _own_source() -> str | None:
    """Where this copy was installed from, if anyone else could install from there too."""
    origin = json.loads(distribution("studypress").read_text("direct_url.json") or "{}")
    if origin.get("url", "").startswith("https://") and "@" not in origin["url"] and "vcs_info" in origin:
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return None
