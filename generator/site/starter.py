"""Writes a new site."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path

from corpus_tools.errors import InputError, listed

from ..model.folder import SITE_FILE
from ..pages.markup import TEMPLATES

_STARTER = TEMPLATES / "starter"
_SHARED_WITH_THE_REPOSITORY = (".gitignore", ".gitattributes")


def start_site(folder: Path, name: str | None, url: str | None, repository: str | None, install: str | None) -> None:
    """Adds to an existing .gitignore or .gitattributes, keeps an existing README, and overwrites nothing."""
    for option, address in (("--url", url), ("--repository", repository)):
        if address and not re.fullmatch(r"https?://\S+", address):
            raise InputError(f"{address!r} is not a web address", place=option, fix="Start it with https://.")
    settings = {"name": name or "Studies", "url": url, "repository": repository, "install": install or _own_source()}
    files = {_target(folder, source): source.read_bytes() for source in sorted(_STARTER.rglob("*")) if source.is_file()}
    files[folder / SITE_FILE] = re.sub(
        r" \$(\w+)$",
        lambda found: f" {json.dumps(settings[found[1]], ensure_ascii=False)}" if settings[found[1]] else "",
        files[folder / SITE_FILE].decode(),
        flags=re.MULTILINE,
    ).encode()
    if (folder / "README.md").exists():
        del files[folder / "README.md"]
    if taken := [path for path in files if path.exists() and path.name not in _SHARED_WITH_THE_REPOSITORY]:
        fix = "Choose another folder, or move those files away."
        raise InputError(f"already has {listed(path.relative_to(folder) for path in taken)}", file=folder, fix=fix)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(path.read_bytes() + b"\n" + content if path.exists() else content)
    (folder / "data").mkdir(exist_ok=True)


def _target(folder: Path, source: Path) -> Path:
    """Packaging tools skip hidden files, so the starter spells a leading dot out."""
    return folder.joinpath(*(re.sub(r"^dot-", ".", part) for part in source.relative_to(_STARTER).parts))


def _own_source() -> str | None:
    """Where this copy was installed from, if anyone else could install from there too."""
    origin = json.loads(distribution("studypress").read_text("direct_url.json") or "{}")
    if origin.get("url", "").startswith("https://") and "@" not in origin["url"] and "vcs_info" in origin:
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return None
