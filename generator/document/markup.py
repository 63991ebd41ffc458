"""The elements that the author's Markdown and HTML make, found with the parsers that will build the page."""

import re
from functools import lru_cache
from html.parser import HTMLParser
from typing import NamedTuple

_EXTENSIONS = (
    *("admonition", "attr_list", "def_list", "footnotes", "md_in_html", "tables", "toc"),
    *("pymdownx.blocks.html", "pymdownx.details"),
)
_LINK_TO_THE_WEB = re.compile(r"(?<!!)\[[^\[\]]*\]\(https?://[^()\s]*\)(?!\{)")
_MAY_MAKE_ONE = re.compile(r"\]\(|(?<!\d)\]:|\[\d+\]:|<[a-zA-Z]|///|\{[^{}]*(?:sp-|=)")
_ADDRESSES = ("src", "href", "xlink:href", "poster", "data", "background")
_IMAGES = ("img", "image", "source")
_IN_CSS = re.compile(r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s]*))|@import\s*["']([^"']*)""")
_IN_A_SRCSET = re.compile(r"[\s,]*(\S*[^\s,])(?:,|\s[^,]*|$)")


class Link(NamedTuple):
    target: str
    is_shown: bool
    """The page loads it, rather than leading to it."""
    is_image: bool = False


class Elements(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.links: list[Link] = []
        self.ids: set[str] = set()
        self.classes: list[str] = []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in ((name, value.strip()) for name, value in attrs if value):
            if name in _ADDRESSES:
                self.links.append(Link(value, tag not in ("a", "area"), tag in _IMAGES or name == "poster"))
            elif name == "srcset":
                self.links += (Link(target, True, True) for target in _IN_A_SRCSET.findall(value))
            elif name == "style":
                self._read_css(value)
            elif name == "id" or (tag, name) == ("a", "name"):
                self.ids.add(value)
            elif name == "class":
                self.classes += value.split()

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "style":
            self._read_css(data)

    def _read_css(self, css: str) -> None:
        self.links += (Link("".join(target), True) for target in _IN_CSS.findall(css))


@lru_cache(maxsize=64)
def elements(markdown: str) -> Elements:
    """Nothing, and no parsing, for a page that has no HTML and links only to the web."""
    if not _MAY_MAKE_ONE.search(_LINK_TO_THE_WEB.sub("", markdown)):
        return Elements("")
    from markdown import Markdown

    return Elements(Markdown(extensions=_EXTENSIONS).convert(markdown))
