"""Holds a study's releases against those of a git ref, where they are published and so can never change."""

from corpus_tools.errors import InputError
from corpus_tools.fingerprints import sha256_bytes

from ..model.folder import VERSIONS
from ..model.release import Withdrawal
from ..model.snapshot import Snapshot
from . import layout
from .frozen import read_manifest, snapshot_from_frozen
from .git import Base
from .store import Store
from .withdrawals import read_withdrawals


def _manifest_path(version: str) -> str:
    return f"{VERSIONS}/{version}/{layout.MANIFEST}"


def published_digests(base: Base, slug: str) -> dict[str, str]:
    paths = {version: _manifest_path(version) for version in base.versions(slug)}
    manifests = base.read(slug, list(paths.values()))
    return {version: sha256_bytes(manifests[path]) for version, path in paths.items()}


def published_withdrawals(base: Base, slug: str) -> list[Withdrawal]:
    logs = base.read(slug, [f"{VERSIONS}/{layout.WITHDRAWALS}"]).values()
    return [withdrawal for log in logs for withdrawal in read_withdrawals(log)]


def tampering(base: Base, slug: str, store: Store) -> list[str]:
    """A manifest's digest covers all else in its release, and the store has checked that already."""
    here = {release.version: release.digest for release in store.releases}
    faults = [
        f"Version {version} is published on {base.ref}, and was {'rewritten' if version in here else 'deleted'} here."
        for version, digest in published_digests(base, slug).items()
        if here.get(version) != digest
    ]
    logged = published_withdrawals(base, slug)
    if store.withdrawals[: len(logged)] != logged:
        faults.append(f"A withdrawal that is logged on {base.ref} was rewritten or deleted here.")
    return faults


def newest_published(base: Base, slug: str, store: Store) -> tuple[str, Snapshot] | None:
    if not (digests := published_digests(base, slug)):
        return None
    version = list(digests)[-1]
    for release in store.releases:
        if release.digest == digests[version]:
            return version, release.snapshot
    try:
        (data,) = base.read(slug, [_manifest_path(version)]).values()
        parts = read_manifest(data).parts
        paths = {
            f"{VERSIONS}/{part.version}/{name}": name for name, part in parts.items() if not layout.holds_rows(name)
        }
        frozen = {paths[path]: content for path, content in base.read(slug, list(paths)).items()}
        return version, snapshot_from_frozen(slug, {layout.MANIFEST: data, **frozen})
    except InputError as error:
        error.file = f"{base.ref}, version {version} of {slug}, {error.file}"
        raise
