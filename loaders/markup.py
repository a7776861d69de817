"""HTML in cells."""

import html
import re

_PARAGRAPHS = (
    "address article aside blockquote body caption center dd div dl dt figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section table tr ul"
)
_BREAKS = dict.fromkeys(_PARAGRAPHS.split(), "\n\n") | {
    "br": "\n",
    "td": " ",
    "th": " ",
    "img": " ",
}
_UNSEEN = ["head", "script", "style", "svg", "template", "title"]
_INLINE = (
    "a abbr b big button cite code col colgroup del em font html i input ins kbd label link mark "
    "meta o:p q s small span strike strong sub sup tbody tfoot thead time tt u wbr"
)
_ELEMENTS = frozenset([*_BREAKS, *_UNSEEN, *_INLINE.split()])

# An opening tag alone is no proof: news has tickers such as <B> and <BR>.
_PROOF = re.compile(
    rf"</(?i:{'|'.join(sorted(_ELEMENTS))})\s*>|<(?:br|hr|p|li|div)>|<(?i:br|hr)\s*/>|<BR>\s*<BR>"
    r"|<(?i:a|div|font|img|p|span)\s+[\w-]+\s*=|<!(?i:doctype html)"
)
_TAG = re.compile(r"</?([A-Za-z][\w:.-]*+)(?=[\s/>])(?=[^<>]*+>)|<(?![!?])")
# Only with its semicolon: html.unescape alone would make "law&regulation" into "law®ulation".
_ENTITY = re.compile(r"&#?\w{1,32};")
_SPACES = re.compile(r"[^\S\n]+")
_PARAGRAPH_BREAK = re.compile(r" ?\n ?\n\s*")


def without_entities(text: str) -> str:
    """Put characters for `&amp;`, `&#233;` and the like. A bare `&` stays."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def without_html(text: str) -> str:
    """The text that a browser would show. `a < b`, `<ann@example.org>` and `<IBM>` stay."""
    if "<" not in text or not _PROOF.search(text):
        # Some exports escape the markup itself.
        text = without_entities(text)
        if "<" not in text or not _PROOF.search(text):
            return text
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(_TAG.sub(_prepared, text).encode(errors="replace").decode())
    tree.strip_tags(_UNSEEN)
    shown = tree.body.text() if tree.body else ""
    return _PARAGRAPH_BREAK.sub("\n\n", _SPACES.sub(" ", shown)).strip()


def _prepared(tag: re.Match[str]) -> str:
    """Keep the words on each side of a block apart, and escape what only looks like a tag."""
    name = (tag[1] or "").lower()
    if name in _UNSEEN:
        # Drawings are kept from nesting, for the reason below.
        return f"</svg>{tag[0]}" if tag[0].lower() == "<svg" else tag[0]
    if name in _ELEMENTS or ":" in name or tag.string.startswith("</", tag.start()):
        # As a tag that the parser ignores: it takes quadratic time over nesting and attributes.
        return f"{_BREAKS.get(name, '')}</wbr"
    return "&lt;" + tag[0][1:]
