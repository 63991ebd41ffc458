"""Holds a study's releases against those of a git ref, where they are published and so can never change."""

from dataclasses import replace

from corpus_tools.errors import InputError
from corpus_tools.fingerprints import sha256_bytes

from ..model.folder import VERSIONS
from ..model.release import Release, Withdrawal
from . import layout
from .git import Base
from .store import Store, load_releases
from .withdrawals import read_withdrawals


def published_digests(base: Base, slug: str) -> dict[str, str]:
    paths = {version: f"{VERSIONS}/{version}/{layout.MANIFEST}" for version in base.versions(slug)}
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


def newest_published(base: Base, slug: str, store: Store) -> Release | None:
    if not (digests := list(published_digests(base, slug).values())):
        return None
    if here := [release for release in store.releases if release.digest == digests[-1]]:
        return here[0]
    with base.checked_out(slug, f"{VERSIONS}/") as folder:
        try:
            return replace(load_releases(folder)[-1], stored_sources={}, stored_tables={})
        except InputError as error:
            error.file = (error.file or "").replace(str(folder), f"{base.ref}, {slug}")
            raise
