"""The licences that studies commonly use. CITATION.cff accepts only SPDX identifiers, and a study may say anything."""

import re

_SPDX = """
    CC0-1.0 CC-BY-3.0 CC-BY-4.0 CC-BY-SA-3.0 CC-BY-SA-4.0 CC-BY-NC-4.0 CC-BY-NC-SA-4.0 CC-BY-ND-4.0 CC-BY-NC-ND-4.0
    ODbL-1.0 ODC-By-1.0 PDDL-1.0 CDLA-Permissive-1.0 CDLA-Sharing-1.0 C-UDA-1.0 O-UDA-1.0 OGL-UK-3.0 etalab-2.0
    MIT MIT-0 0BSD ISC Unlicense Apache-2.0 BSD-2-Clause BSD-3-Clause MPL-2.0 EUPL-1.2 AGPL-3.0-only AGPL-3.0-or-later
    GPL-2.0-only GPL-2.0-or-later GPL-3.0-only GPL-3.0-or-later LGPL-3.0-only LGPL-3.0-or-later
"""
_BY_LOWER_CASE = {name.lower(): name for name in _SPDX.split()}


def spdx_id(licence: str | None) -> str | None:
    return _BY_LOWER_CASE.get("-".join((licence or "").lower().split()))


def licence_url(licence: str | None) -> str | None:
    if name := spdx_id(licence):
        return f"https://spdx.org/licenses/{name}.html"
    return licence if licence and re.fullmatch(r"https?://[!-~]+", licence) else None
