"""A study may give any text as its licence. This finds the SPDX identifier or the web address in it."""

import re

from ..model.folder import TEMPLATES


def hyphenated(licence: str | None) -> str:
    """So that "CC BY 4.0" and "cc-by-4.0" are one licence."""
    return "-".join((licence or "").lower().split())


def spdx_id(licence: str | None) -> str | None:
    from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

    name = hyphenated(licence)
    if not re.fullmatch(r"[a-z0-9.-]+", name) or name.startswith("licenseref-"):
        return None
    try:
        return canonicalize_license_expression(name)
    except InvalidLicenseExpression:
        return None


def cff_ids(licence: str | None) -> list[str]:
    """The licences that a reader may choose between, if CITATION.cff can name them all. Its list dates from 2021."""
    listing = (TEMPLATES / "datasets/cff-licences.txt").read_text(encoding="utf-8")
    accepted = listing.partition("\n")[2].split()
    names = dict.fromkeys(spdx_id(each) or "" for each in (licence or "").split(" OR "))
    return list(names) if all(name in accepted for name in names) else []


def licence_url(licence: str | None) -> str | None:
    if name := spdx_id(licence):
        return f"https://spdx.org/licenses/{name}.html"
    return licence if licence and re.fullmatch(r"https?://[!-~]+", licence) else None
