"""The studypress that is running, as a wheel that a site can offer to its readers."""

import base64
import hashlib
import io
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import corpus_tools

from ..model import __version__
from ..model.folder import TEMPLATES
from .stamps import listing

_INFO = f"studypress-{__version__}.dist-info"
_WHEEL = b"Wheel-Version: 1.0\nGenerator: studypress\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> bytes:
    """Packed from the installed files, since their source and a build backend need not be at hand."""
    code = {"studypress": Path(__file__).parents[1], "corpus_tools": Path(corpus_tools.__file__).parent}
    members = {
        f"{package}/{name}": (root / name).read_bytes()
        for package, root in (code | {"studypress/templates": TEMPLATES}).items()
        for name in sorted(listing(root))
        if (name.endswith((".py", "py.typed")) if package in code else "__pycache__" not in name)
    }
    # A checkout has an egg-info besides, which lacks the licence.
    installed = next(each for each in distributions(name="studypress") if each.read_text("METADATA"))
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        members[f"{_INFO}/{name}"] = (installed.read_text(name) or "").encode()
    members[f"{_INFO}/WHEEL"] = _WHEEL
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in members.items()]
    members[f"{_INFO}/RECORD"] = "".join([*record, f"{_INFO}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as wheel:
        for name, content in members.items():
            wheel.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
