"""Comments, extension tags such as `<ref>`, and HTML."""

import re

from .blocks import paragraph_end

_DROPPED_INLINE = "ref|math|chem|ce|hiero|includeonly|indicator|maplink|templatestyles|section"
_DROPPED_BLOCKS = (
    "references|gallery|imagemap|timeline|score|graph|mapframe|source|syntaxhighlight|pre"
    "|templatedata|inputbox|categorytree|dynamicpagelist|table|style|script"
)
_BLOCK_HTML = "blockquote|center|div|p|h[1-6]|hr|[uod]l|li|d[dt]|poem|caption|t[rdh]|table"
_INLINE_HTML = (
    "abbr|b|bd[io]|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|q|r[bpt]|ruby|s|samp|small"
    "|span|strike|strong|su[bp]|time|tt|u|var|wbr|img|a|noinclude|onlyinclude|nowiki|translate"
)
_OPAQUE_NAMES = f"nowiki|{_DROPPED_INLINE}|{_DROPPED_BLOCKS}"
_ATTRIBUTES = r"(?:[\s/][^<>]*+)?"
_ANY_CASE = re.IGNORECASE | re.ASCII
_OPAQUE_START = re.compile(rf"<(?:!--|({_OPAQUE_NAMES}){_ATTRIBUTES}>)", _ANY_CASE)
# The search for a closing tag stops at the next opening one, so no text is searched twice.
_OPAQUE_EDGES = {
    name: re.compile(rf"<(?:(/){name}\s*+>|{name}{_ATTRIBUTES}(?<!/)>)", _ANY_CASE)
    for name in _OPAQUE_NAMES.split("|")
}
_HTML_TAG = re.compile(
    rf"</?(?:(br)|({_BLOCK_HTML})|{_INLINE_HTML}|{_OPAQUE_NAMES}){_ATTRIBUTES}>", _ANY_CASE
)
_AS_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "[]{}<>|'=*#:;!_"}


def drop_opaque_tags(text: str) -> str:
    """Remove comments and the tags that hold no prose, and disarm what `<nowiki>` holds.

    As in MediaWiki this comes first, so that braces and brackets inside them count for nothing.
    """
    kept = []
    position = 0
    last_comment_end = text.rfind("-->")
    while start := _OPAQUE_START.search(text, position):
        begin, inside = start.span()
        kept.append(text[position:begin])
        if start[1] is None:
            closed = inside <= last_comment_end
            position = text.index("-->", inside) + 3 if closed else paragraph_end(text, inside)
            # A comment on a line of its own doesn't split the paragraph around it.
            if text[begin - 1] == "\n" and text.startswith("\n", position):
                position += closed
        elif text[inside - 2] == "/":
            position = inside
        else:
            name = start[1].lower()
            edge = _OPAQUE_EDGES[name].search(text, inside)
            if edge and edge[1]:
                position = edge.end()
                if name == "nowiki":
                    kept.append(text[inside : edge.start()].translate(_AS_ENTITIES))
            else:
                position = paragraph_end(text, inside)
    kept.append(text[position:])
    return "".join(kept)


def strip_html(text: str) -> str:
    """Remove HTML tags and keep what they hold. Unknown tags are text, as in `x <y and z> w`."""
    return _HTML_TAG.sub(lambda tag: " " if tag[1] else "\n\n" if tag[2] else "", text)
