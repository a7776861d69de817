"""What differs from one wiki to another: the names of namespaces and the case of titles."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote
from xml.etree.ElementTree import Element

MEDIA, ARTICLE, FILE, CATEGORY = -2, 0, 6, 14

# Every wiki understands these English names beside its own, and no dump lists them.
_CANONICAL_NAMESPACES = {
    "media": MEDIA,
    "special": -1,
    "talk": 1,
    "user": 2,
    "user talk": 3,
    "project": 4,
    "wikipedia": 4,
    "wp": 4,
    "file": FILE,
    "image": FILE,
    "mediawiki": 8,
    "template": 10,
    "help": 12,
    "category": CATEGORY,
}
_NEEDS_MORE_THAN_CASE = re.compile(r"[_#&%\xa0\u200e\u200f]|  ")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")


@dataclass(frozen=True, slots=True)
class Site:
    """One wiki's rules for titles. The defaults are those of the English Wikipedia."""

    namespaces: Mapping[str, int] = field(default_factory=_CANONICAL_NAMESPACES.copy)
    case_sensitive: frozenset[int] = frozenset()

    @classmethod
    def from_siteinfo(cls, siteinfo: Element) -> "Site":
        namespaces = _CANONICAL_NAMESPACES.copy()
        default_case = siteinfo.findtext("case", "first-letter")
        cases = dict.fromkeys((ARTICLE, CATEGORY), default_case)
        for namespace in siteinfo.iter("namespace"):
            key = int(namespace.get("key", ""))
            cases[key] = namespace.get("case", default_case)
            if namespace.text:
                namespaces[namespace.text.lower()] = key
        return cls(namespaces, frozenset(k for k in cases if cases[k] == "case-sensitive"))

    def split_title(self, title: str) -> tuple[int, str]:
        """Return the namespace that a title's prefix names, and the title without it."""
        prefix, colon, rest = title.partition(":")
        namespace = self.namespaces.get(prefix.replace("_", " ").strip().lower()) if colon else None
        return (ARTICLE, title) if namespace is None else (namespace, rest)

    def normalize(self, title: str, namespace: int = ARTICLE) -> str:
        """Spell a link's target as the page's own title is spelt, without any `#section`."""
        if _NEEDS_MORE_THAN_CASE.search(title):
            title = _DIRECTION_MARKS.sub("", html.unescape(unquote(title)))
            title = " ".join(title.partition("#")[0].replace("_", " ").split())
        else:
            title = title.strip()
        if namespace in self.case_sensitive:
            return title
        initial = title[:1].upper()
        # MediaWiki leaves "ß" alone, where Python makes "SS", and Georgian has no title case.
        if len(initial) != 1 or "\u1c90" <= initial <= "\u1cbf":
            return title
        return initial + title[1:]
