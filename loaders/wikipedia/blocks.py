"""Markup that works by lines: tables, headings, lists and paragraphs."""

import re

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
    blocks: list[str] = []
    running: list[str] = []
    back_matter_level = 0
    for line in f"{text}\n".split("\n"):
        line = line.strip()
        if line:
            # The rows of a table that a template opened outlive `drop_tables`.
            if line[0] in "|!" or line[:4] == "----" or ("|" in line and "||" in line):
                line = ""
            elif line[0] not in "=*#:;":
                running.append(line)
                continue
        if running:
            paragraph = " ".join(running)
            running = []
            if not back_matter_level or _is_prose(paragraph):
                blocks.append(paragraph)
        if not line:
            continue
        if line[0] == "=":
            level = len(line) - len(line.lstrip("="))
            if not back_matter_level or level <= back_matter_level:
                heading = line.strip("= \t")
                back_matter_level = level if _BACK_MATTER.fullmatch(heading) else 0
                if not back_matter_level and heading.lower() != "see also":
                    blocks.append(heading)
        elif not back_matter_level:
            blocks += _list_item(line)
    return "\n\n".join(filter(_HAS_WORD.search, blocks))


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
