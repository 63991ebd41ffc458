"""Holds a finished site against the addresses that its releases promised, whatever mkdocs.yml made of them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from corpus_tools.errors import InputError, listed

from ..model.edition import Edition
from ..model.folder import SiteFolder


def require_addresses(
    site: SiteFolder, pages: Mapping[str, bytes | Path], editions: Sequence[Edition], built: Path, as_folders: bool
) -> None:
    from mkdocs.structure.files import File

    lost = []
    for name in _promised(pages, editions):
        address = File(f"{site.pages.name}/{name}", "", "", as_folders).dest_uri
        path, content = built / address, pages[name]
        if not path.is_file() or (name.endswith((".zip", "/results.json")) and not _is_copy(path, content)):
            lost.append(address)
    if lost:
        raise InputError(
            f"the site would lack {len(lost):,} addresses that its releases promised, or serve other files there",
            file=site.config,
            found=listed(lost, 6),
            fix="Take studies/ out of `exclude_docs` and `draft_docs`, and check `docs_dir`, plugins and overrides/.",
        )


def _promised(pages: Mapping[str, bytes | Path], editions: Sequence[Edition]) -> Iterator[str]:
    """A draft promises nothing, and MkDocs never copies a hidden file."""
    released = [(edition.snapshot.slug, release.version) for edition in editions for release in edition.history]
    folders = ("corrections/", "_assets/", *(f"{slug}/{version}/" for slug, version in released))
    fronts = {"index.md", *(f"{slug}/{name}" for slug, _ in released for name in ("index.md", "results.json"))}
    return (name for name in pages if released and (name in fronts or name.startswith(folders)) and "/." not in name)


def _is_copy(path: Path, content: bytes | Path) -> bool:
    """An archive can be large, and vouches for itself by its digest."""
    return path.read_bytes() == content if isinstance(content, bytes) else path.stat().st_size == content.stat().st_size
