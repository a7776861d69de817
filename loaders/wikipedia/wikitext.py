"""Wikitext in; running prose, link spans and categories out.

Each step is a scan inside `re` or `str`, and Python code runs only where there is markup. Patterns
start with a literal where they can, which `re` finds several times faster than a character class,
and their repeats are possessive or bounded, which keeps the time linear.
"""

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
from .site import Site, decode_entities
from .tags import drop_opaque_tags, strip_html
from .templates import expand_templates

_BEHAVIOUR_SWITCH = re.compile(r"__[^\W\da-z_]++(?:_[^\W\da-z_]++){0,4}__")
_EMPHASIS = re.compile(r"'''?")
_BOLD_INSIDE_WORD = re.compile(r"'''(?<=[^\s']''')(?=\w)")
# How far to look for its partner; a whole line each time would be quadratic.
_BOLD_REACH = 200
# By far the commonest entity, and worth sparing a call.
_NO_BREAK_SPACE = re.compile("&nbsp;")
_PLAIN_SPACING = {"\xa0": " ", "\t": " ", "\xad": "", "\u200e": "", "\u200f": ""}

# What is left around a dropped pronunciation, coordinate or citation.
_REPAIRS = [
    (re.compile(r"ISBN[ :]*+[\dXx-]{9,17}"), ""),
    (re.compile(r"\((?:[ ,;:]|pronounced(?= *+[,;)]))++"), "("),
    (re.compile(r"\(\)"), ""),
    (re.compile(r" (?=[ ,;).\n])(?!\.\S)"), ""),
    (re.compile(r",(?=[,;)]|\.(?!\S))"), ""),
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
    text = _strip_emphasis(_BEHAVIOUR_SWITCH.sub("", text))
    text = strip_web_links(lay_out_paragraphs(text))
    text, targets = mark_anchors(text)
    return CleanPage(*locate_anchors(_tidy(text), targets, site), categories)


def _strip_emphasis(text: str) -> str:
    return _EMPHASIS.sub("", _BOLD_INSIDE_WORD.sub(_apostrophe_unless_paired, text))


def _apostrophe_unless_paired(bold: re.Match[str]) -> str:
    """Three quotes with no partner are italics and an apostrophe, as in `''Ajax'''s crew`."""
    start, end = bold.span()
    before = bold.string[max(0, start - _BOLD_REACH) : start].rpartition("\n")[2]
    after = bold.string[end : end + _BOLD_REACH].partition("\n")[0]
    return "" if (before.count("'''") + after.count("'''")) % 2 else "&#39;"


def _tidy(text: str) -> str:
    text = decode_entities(_NO_BREAK_SPACE.sub(" ", text))
    for character, replacement in _PLAIN_SPACING.items():
        if character in text:
            text = text.replace(character, replacement)
    for pattern, replacement in _REPAIRS:
        text = pattern.sub(replacement, text)
    return text.strip()
