"""Markup that works by lines: tables, headings, lists and paragraphs."""

import re
from collections.abc import Iterator

_PARAGRAPH, _LIST_ITEM = 0, -1

_PARAGRAPH_END = re.compile(r"\n(?:[ \t]*+\n|(?===))|\Z")
_TABLE_EDGE = re.compile(r"\n[ \t:]*+(\{\||\|\})")
_HAS_WORD = re.compile(r"\w")
_POINTER = re.compile(r"[\"“]?\[?(?:https?:)?//|(?:Main articles?|See also):|For other uses")
_DEFINED_TERM = re.compile(r"((?:[^\[:]++|\[[^\]]*+\]++)*+):(?!//)")

# These sections list publications and websites, whose words would pass for senses.
_BACK_MATTER = re.compile(
    r"""(?:(?:foot|end)?notes?|references?|citations?|sources?|bibliography)
        (?:(?:,?\ and\ |,\ |\ &\ |/)(?:(?:foot)?notes|references|citations|sources|bibliography
                                      |external\ links|further\ reading))*
      | external\ (?:links?|sources|references) | (?:further|additional|suggested)\ readings?
      | (?:works|literature|references|sources)\ cited | cited\ (?:texts|works|sources)
      | einzelnachweise|weblinks|literatur|(?:notes\ et\ )?références|liens\ externes
      | bibliographie|referencias|enlaces\ externos|bibliograf[ií]a|collegamenti\ esterni
      | referências|ligações\ externas|externe\ links?|przypisy|linki\ zewnętrzne
      | примечания|ссылки""",
    re.VERBOSE | re.IGNORECASE,
)


def paragraph_end(text: str, position: int) -> int:
    """Find where the damage from markup left open at `position` should stop."""
    end = _PARAGRAPH_END.search(text, position)
    assert end is not None
    return end.start()


def drop_tables(text: str) -> str:
    """Remove `{| ... |}`, nested or not. The text must begin with a line break."""
    if "{" not in text:
        return text
    open_tables: list[int] = []
    spans: list[tuple[int, int | None]] = []
    for edge in _TABLE_EDGE.finditer(text):
        if edge[1] == "{|":
            open_tables.append(edge.start())
        elif open_tables:
            spans.append((open_tables.pop(), edge.end()))
    spans += [(start, None) for start in open_tables]

    kept = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            kept.append(text[position:start])
            position = paragraph_end(text, start + 1) if end is None else end
        elif end is not None:
            position = max(position, end)
    return "\n\n".join([*kept, text[position:]])


def lay_out_paragraphs(text: str) -> str:
    """Give each paragraph, heading and list item one line, with a blank line between them."""
    kept: list[str] = []
    # A heading waits for some text under it: many head only a table or a list of references.
    waiting: list[tuple[int, str]] = []
    back_matter_level = 0
    for level, block in _blocks(text):
        if level <= 0:
            if not back_matter_level or (level == _PARAGRAPH and _is_prose(block)):
                if waiting:
                    kept += [heading for _, heading in waiting]
                    waiting = []
                kept.append(block)
        elif not back_matter_level or level <= back_matter_level:
            back_matter_level = level if _BACK_MATTER.fullmatch(block) else 0
            waiting = [heading for heading in waiting if heading[0] < level]
            if block and not back_matter_level and block.lower() != "see also":
                waiting.append((level, block))
    return "\n\n".join(kept)


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Yield each block's text after `_PARAGRAPH`, `_LIST_ITEM` or a heading's level."""
    running: list[str] = []
    for line in f"{text}\n".split("\n"):
        if line := line.strip():
            # The rows of a table that a template opened outlive `drop_tables`.
            if line[0] in "|!" or line[:4] == "----" or ("|" in line and "||" in line):
                line = ""
            elif line[0] not in "=*#:;":
                running.append(line)
                continue
        if running:
            paragraph = " ".join(running)
            running = []
            if _HAS_WORD.search(paragraph):
                yield _PARAGRAPH, paragraph
        if not line:
            continue
        if line[0] == "=":
            yield len(line) - len(line.lstrip("=")), line.strip("= \t")
        else:
            for item in filter(_HAS_WORD.search, _list_item(line)):
                yield _LIST_ITEM, item


def _is_prose(paragraph: str) -> bool:
    """Tell a paragraph on a river's "Sources" from a citation under the same heading."""
    return len(paragraph) > 300 and "//" not in paragraph and "ISBN" not in paragraph


def _list_item(line: str) -> list[str]:
    item = line.lstrip("*#:; \t")
    if "ISBN" in item or _POINTER.match(item):
        return []
    if line[0] == ";" and (term := _DEFINED_TERM.match(item)):
        return [term[1].rstrip(), item[term.end() :].lstrip()]
    return [item]
