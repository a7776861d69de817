"""Wikitext in; running prose, link spans and categories out.

Each step is a scan inside `re` or `str`, and Python code runs only where there is markup. Patterns
start with a literal where they can, which `re` finds several times faster than a character class,
and their repeats are possessive or bounded, which keeps the time linear.
"""

import html
import re
from typing import NamedTuple

from ..records import Link
from .blocks import drop_tables, lay_out_paragraphs
from .links import (
    ANCHOR_EDGE,
    locate_anchors,
    mark_anchors,
    resolve_prefixed_links,
    strip_web_links,
)
from .site import Site
from .tags import drop_opaque_tags, strip_html
from .templates import expand_templates

_BEHAVIOUR_SWITCH = re.compile(r"__[^\W\da-z_]++(?:_[^\W\da-z_]++){0,4}__")
_QUOTES = re.compile(r"'''*+")
_ENTITY = re.compile(r"&#?\w{1,32};")
_PLAIN_SPACING = {"&nbsp;": " ", "\xa0": " ", "\t": " ", "\xad": "", "\u200e": "", "\u200f": ""}

# What is left around a dropped pronunciation, coordinate or citation.
_REPAIRS = [
    (re.compile(r"\((?:[ ,;:]++)"), "("),
    (re.compile(r"\(\)"), ""),
    (re.compile(r"  ++"), " "),
    (re.compile(r" (?:(?=[,;)\n])|(?=\.(?:\s|\Z)))"), ""),
    (re.compile(r",[,;]*+(?=[.)])|,(?=[,;])"), ""),
    (re.compile(r";\)"), ")"),
    (re.compile(r"\n\n[\n ,;]++"), "\n\n"),
]


class CleanPage(NamedTuple):
    text: str
    links: list[Link]
    categories: list[str]


def clean(wikitext: str, site: Site) -> CleanPage:
    """Reduce a page to the prose that its readers see, without tables, references or formulas."""
    text = "\n" + wikitext.replace(ANCHOR_EDGE, "")
    text = expand_templates(drop_opaque_tags(text))
    text, categories = resolve_prefixed_links(text, site)
    text = strip_html(drop_tables(text))
    text = _QUOTES.sub(_apostrophes, _BEHAVIOUR_SWITCH.sub("", text))
    text = strip_web_links(lay_out_paragraphs(text))
    text, targets = mark_anchors(text)
    text = _tidy(text.replace("[[", "").replace("]]", ""))
    return CleanPage(*locate_anchors(text, targets, site), categories)


def _apostrophes(quotes: re.Match[str]) -> str:
    """Two, three or five quotes set the style; a fourth is an apostrophe, as in `L''''eau'''`."""
    return "'" if len(quotes[0]) == 4 else ""


def _tidy(text: str) -> str:
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text.replace("&nbsp;", " "))
    for character, replacement in _PLAIN_SPACING.items():
        text = text.replace(character, replacement)
    for pattern, replacement in _REPAIRS:
        text = pattern.sub(replacement, text)
    return text.strip()
