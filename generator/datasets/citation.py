"""How to cite one version: in plain text, in BibTeX and in the Citation File Format."""

import json
import re
import unicodedata
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ..model.escaping import one_line
from ..model.release import Release
from ..model.settings import SiteSettings
from ..model.snapshot import About, Author, Snapshot
from .authors import Names, is_person, orcid_url, person_names
from .licences import cff_ids, licence_url

# Braces have names here because BibTeX counts even an escaped one.
_TEX = {"\\": "textbackslash", "{": "textbraceleft", "}": "textbraceright", "~": "textasciitilde"}
_TEX |= {"^": "textasciicircum", "<": "textless", ">": "textgreater", "|": "textbar"}
_CFF_DOI = re.compile(r"10\.\d{4,9}/[A-Za-z0-9:/_;.()\[\]-]+")


def web_address(url: str) -> str:
    """With nothing left in it that could end a string or a group, in any language that a reader pastes it into."""
    return quote(url, safe=":/%?=&#@+,;")


@dataclass(frozen=True)
class Citation:
    slug: str
    about: About
    release: Release | None
    publisher: str
    url: str | None
    """The version's permanent address."""
    remark: str = ""
    """That it no longer stands. Only a page can say so, as an archive never changes."""

    @classmethod
    def of(cls, snapshot: Snapshot, release: Release | None, site: SiteSettings) -> "Citation":
        url = site.study_url(snapshot.slug, release.version) if release else None
        return cls(snapshot.slug, snapshot.about, release, one_line(site.name), web_address(url) if url else None)

    @property
    def title(self) -> str:
        return one_line(self.about["title"])

    @property
    def description(self) -> str:
        return one_line(self.about["description"] or self.title)

    @property
    def authors(self) -> list[Author]:
        """The site stands in where a study names nobody."""
        named = [Author(**{**author, "name": one_line(author["name"])}) for author in self.about["authors"]]
        return named or [Author(name=self.publisher, orcid=None, affiliation=None, kind="organisation")]

    @property
    def doi_url(self) -> str | None:
        return f"https://doi.org/{quote(self.about['doi'], safe='/:;()')}" if self.about["doi"] else None

    def plain(self) -> str:
        assert self.release
        *others, last = (author["name"] for author in self.authors)
        separator = "; " if any("," in name for name in (*others, last)) else ", "
        names = f"{separator.join(others)} and {last}" if others else last
        parts = [f"{names} ({self.release.date[:4]})", self.title, f"Version {self.release.version}", self.publisher]
        parts += [self.remark] if self.remark else []
        sentences = [part if part.endswith((".", "?", "!")) else f"{part}." for part in parts]
        return " ".join(filter(None, [*sentences, self.doi_url, self.url]))

    def bibtex(self, key: str | None = None) -> str:
        """Without a `key`, it is named for its version."""
        version, date = (self.release.version, self.release.date) if self.release else ("", "")
        fields = {
            "author": " and ".join(map(_bibtex_name, self.authors)),
            "title": f"{{{_tex(self.title)}}}",
            "year": date[:4],
            "date": date,
            "version": version,
            "note": ". ".join(filter(None, (version and f"Version {version}", self.remark.rstrip(".")))),
            "howpublished": _tex(self.publisher),
            "doi": self.about["doi"] and quote(self.about["doi"], safe="/:;()[]<>+"),
            "url": self.url,
        }
        slug = unicodedata.normalize("NFKD", self.slug).encode("ascii", "ignore").decode() or "study"
        lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
        return "\n".join([f"@misc{{{key or f'{slug}-{version}'},", *lines, "}"])

    def cff(self) -> str:
        assert self.release
        doi, licence = self.about["doi"], self.about["license"]
        people = [_cff_author(author) for author in self.authors]
        ids, address = cff_ids(licence), licence_url(licence)
        terms = f" Its licence: {one_line(licence)}" if licence and not ids else ""
        fields: dict[str, Any] = {
            "cff-version": "1.2.0",
            "message": f"If you use this study or its data, please cite this version.{terms}",
            "type": "dataset",
            "title": self.title,
            "abstract": self.about["description"] and self.description,
            "authors": [person for index, person in enumerate(people) if person not in people[:index]],
            "version": self.release.version,
            "date-released": self.release.date,
            "license": ids[0] if len(ids) == 1 else ids,
            "license-url": None if ids else address,
            "doi": doi if doi and _CFF_DOI.fullmatch(doi) else None,
            "url": self.url if self.url and self.url.startswith(("http://", "https://")) else None,
            "identifiers": [
                {"type": "other", "value": f"sha256:{self.release.digest}", "description": "The release's digest"},
                *([{"type": "url", "value": self.doi_url}] if doi and not _CFF_DOI.fullmatch(doi) else []),
            ],
        }
        return "".join(_yaml(name, value) for name, value in fields.items() if value)


def _yaml(name: str, value: Any) -> str:
    """Every value is quoted, since YAML 1.1 and 1.2 disagree about which plain ones are text."""
    if isinstance(value, str) or isinstance(value[0], str):
        return f"{name}: {json.dumps(value, ensure_ascii=False)}\n"
    items = ("    ".join(_yaml(key, part) for key, part in item.items() if part) for item in value)
    return f"{name}:\n" + "".join(f"  - {item}" for item in items)


def _cff_author(author: Author) -> dict[str, str | None]:
    orcid = orcid_url(author)
    if not is_person(author):
        return {"name": author["name"], "orcid": orcid}
    family, given, suffix = person_names(author["name"])
    return {
        "family-names": family,
        "given-names": given,
        "name-suffix": suffix,
        "orcid": orcid,
        "affiliation": one_line(author["affiliation"] or ""),
    }


def _tex(text: str) -> str:
    return re.sub(r"[\\{}~^<>|#$%&_]", lambda c: f"{{\\{_TEX[c[0]]}}}" if c[0] in _TEX else f"\\{c[0]}", text)


def _bibtex_name(author: Author) -> str:
    family, given, suffix = person_names(author["name"]) if is_person(author) else Names(author["name"])
    if not given:
        return f"{{{_tex(author['name'])}}}"
    parts = [_tex(part) for part in (family, suffix, given) if part]
    return ", ".join(f"{{{part}}}" if re.search(r"(?i),|\band\b", part) else part for part in parts)
