"""Links from page.md to files in the study's folder, and to the rest of the site."""

import re
from urllib.parse import unquote

from corpus_tools.text import plain_lines

from .verbatim import Verbatim

_LINK = re.compile(
    r"""(?:\]\(\s*|^[ ]{0,3}\[[^\]^][^\]]*\]:[ ]+|\b(?:src|href)=["'])(?P<target><[^>\n]+>|[^\s)"'<>]+)""", re.MULTILINE
)
_OWN_FILE = re.compile(r"(?!\w+:|/|\.\./)[^{}*?]+\.(?!md$|html$)\w+")


def linked_files(prose: str) -> dict[str, int]:
    """The study's own images and other files that the prose uses, each with its line."""
    masked = Verbatim(plain_lines(prose)).masked
    files: dict[str, int] = {}
    for link in _LINK.finditer(masked):
        path = unquote(link["target"].strip("<>").split("#")[0]).removeprefix("./")
        if _OWN_FILE.fullmatch(path):
            files.setdefault(path, masked.count("\n", 0, link.start()) + 1)
    return files


def one_level_down(markdown: str) -> str:
    """A version's page is a folder deeper than the study's, so links out of the study take one more step."""

    def adjusted(link: re.Match[str]) -> str:
        return link[0].replace("../", "../../", 1) if link["target"].lstrip("<").startswith("../") else link[0]

    if "../" not in markdown:
        return markdown
    verbatim = Verbatim(markdown)
    return "".join(verbatim.parts(_LINK.sub(adjusted, verbatim.masked)))
